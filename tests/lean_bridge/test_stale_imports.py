"""A warm pool answers as a cold one does, whatever has changed on disk."""

import contextlib
import shutil

import pytest

from lean_bridge.errors import MathesisError
from lean_bridge.text.source import Source
from lean_bridge.workers.document import Document
from lean_bridge.workers.pool import Pool

LAKEFILE = """name = "shop"
defaultTargets = ["Shop"]
[[require]]
name = "till"
path = "../till"
[[lean_lib]]
name = "Shop"
"""
TILL = 'name = "till"\n[[lean_lib]]\nname = "Till"\nsrcDir = "src"\n'
BONUS = "def bonus (n : Nat) := n + {}\n"
CLAIM = "import Shop\nexample : bonus 1 = 3 := rfl\n"


@pytest.fixture(scope="module")
def built(build, tmp_path_factory):
    root = tmp_path_factory.mktemp("built")
    files = {"shop/lakefile.toml": LAKEFILE, "shop/Shop.lean": "import Till.Bonus\n"}
    files |= {"till/lakefile.toml": TILL, "till/src/Till/Bonus.lean": BONUS.format(2)}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    build(root / "shop")
    return root


@pytest.fixture
def shop(built, tmp_path):
    return shutil.copytree(built, tmp_path / "a street") / "shop"


@pytest.fixture
def bonus(shop):
    """Two imports down, in a path dependency that has a source folder of its own."""
    return shop.parent / "till" / "src" / "Till" / "Bonus.lean"


@pytest.fixture
def editor(shop):
    with contextlib.closing(Pool(shop)) as editor:
        yield editor


def judged(document):
    return not any(command.errors for command in document.commands()), document.worker


def edited(editor, source):
    with editor.edit(source) as draft:
        return judged(Document(draft.worker, source, draft.module))


def in_pool(pool, source):
    with pool.open(source) as document:
        return judged(document)


def test_no_answer_comes_from_the_old_imports(shop, bonus, editor, build, both_drivers):
    text, file = Source(CLAIM, "text"), shop / "Work.lean"
    file.write_text(CLAIM)
    with contextlib.closing(Pool(shop, 2)) as pool:
        ways = [
            lambda: in_pool(pool, text),
            lambda: in_pool(pool, Source.read(file)),
            lambda: edited(editor, text),
        ]
        before = [way() for way in ways]
        assert all(holds for holds, _ in before)
        bonus.write_text(BONUS.format(3))
        for way in ways:
            with pytest.raises(MathesisError, match=r"Out of date: Till\.Bonus"):
                way()
        build(shop)
        for way, (_, old) in zip(ways, before, strict=True):
            holds, worker = way()
            assert not holds and worker.setup != old.setup and not old.alive


def test_a_worker_stays_warm_until_its_set_up_differs(shop, bonus, editor):
    text = Source("import Shop\nexample : bonus n = n + 2 := rfl\n", "text")
    holds, worker = edited(editor, text)
    bonus.write_text(BONUS.format(2))
    assert holds and edited(editor, text) == (True, worker)
    (shop / "lakefile.toml").write_text(f"moreServerOptions.autoImplicit = false\n{LAKEFILE}")
    assert not edited(editor, text)[0]


def test_the_stamp_follows_the_imports_and_nothing_else(shop, bonus, editor, build):
    text = Source(CLAIM, "text")
    shutil.rmtree(shop / ".lake" / "build")
    with pytest.raises(MathesisError, match="not built"):
        edited(editor, text)
    stamps = [editor.setups.stamp(text)]

    def has_changed():
        stamps.append(editor.setups.stamp(text))
        return stamps[-1] != stamps[-2]

    (shop / "Other.lean").write_text("import Shop\n")
    with pytest.raises(MathesisError, match="not built"):
        edited(editor, text)
    assert not has_changed()
    build(shop)
    assert has_changed()
    bonus.write_text("import Till.Tax\n")
    assert has_changed()
    for rate in (1, 20):
        bonus.with_name("Tax.lean").write_text(f"def tax := {rate}\n")
        assert has_changed()
    (shop / "lean-toolchain").write_text("leanprover/lean4:v4.24.0\n")
    assert has_changed()
    assert not has_changed()


def test_the_first_request_does_not_change_the_stamp(orchard, tmp_path):
    project = shutil.copytree(orchard, tmp_path / "copy")
    source = Source.read(project / "Orchard" / "Branches.lean")
    with contextlib.closing(Pool(None)) as editor:
        stamp = editor.setups.stamp(source)
        with editor.edit(source):
            assert editor.setups.stamp(source) == stamp
