"""Proving needs no torch, and an extra that is missing is named."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from assistant.extras import MODULES
from tests.commands import assert_refused

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
OPTIONAL = sorted({module for modules in MODULES.values() for module in modules})
LINUX = {"sys_platform": "linux", "platform_machine": "x86_64"}
INTEL_MAC = {"sys_platform": "darwin", "platform_machine": "x86_64"}


def requirements(extra, system):
    own = PROJECT["optional-dependencies"][extra] if extra else PROJECT["dependencies"]
    for requirement in map(Requirement, own):
        if requirement.name == "mathesis":
            for included in requirement.extras:
                yield from requirements(included, system)
        elif not requirement.marker or requirement.marker.evaluate(system):
            yield requirement


def without_extras(code, *arguments, **options):
    code = f"import sys; sys.modules |= dict.fromkeys({OPTIONAL})\n{code}"
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_each_extra_brings_its_modules_and_a_plain_install_brings_none():
    assert not {r.name for r in requirements(None, LINUX)} & {*OPTIONAL}
    for extra, modules in MODULES.items():
        assert {r.name for r in requirements(extra, LINUX)} >= {*modules}


@pytest.mark.parametrize("extra", ["train", "gym", "proposer", "compose", "dev"])
def test_an_intel_mac_gets_what_works_with_its_torch(extra):
    def allows(system, name, version):
        return all(version in r.specifier for r in requirements(extra, system) if r.name == name)

    assert allows(INTEL_MAC, "torch", "2.2.2") and allows(INTEL_MAC, "numpy", "1.26.4")
    assert not allows(INTEL_MAC, "numpy", "2.0.0") and allows(LINUX, "numpy", "2.0.0")


def test_search_asks_the_brain_and_the_servers_load_without_torch():
    run = without_extras("""import server.main, server.http.serving, server.lsp.features
from assistant import Prover
from assistant.brain.choice import LocalBrain
LocalBrain(None, "auto").load()
with Prover(steps=40, timeout=60) as prover:
    text = "opaque P : Nat → Prop\\nexample (n : Nat) (h : P 0) : P n := sorry"
    print(prover.prove_text(text).results[0].status, prover.settings.brain.is_loaded)""")
    assert run.stdout.split() == ["unproved", "True"], run.stderr


@pytest.mark.parametrize(
    ("program", "arguments", "extra"),
    [
        ("assistant.cli.main", "train clone steps --out run", "train"),
        ("assistant.cli.main", "train expert steps --out run", "train"),
        ("assistant.cli.main", "train ppo --out run", "gym"),
        ("server.main", "http --rank-only --port 0 --device cuda", "train"),
    ],
)
def test_a_command_names_the_extra_that_it_needs(tmp_path, program, arguments, extra):
    code = f"from {program} import main; main()"
    assert_refused(without_extras(code, *arguments.split(), cwd=tmp_path), f'install ".[{extra}]"')
    assert not any(tmp_path.iterdir())
