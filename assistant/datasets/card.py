"""The dataset card. Its front matter tells Hugging Face `datasets` where the shards are."""

import re
from pathlib import Path

from assistant.datasets.folder import SPLITS, DatasetFolder, Manifest, shard
from assistant.datasets.schema import SCHEMAS

CARD = "README.md"
_TEXT = """
# Lean 4 proof steps

Exported by Mathesis (format {version}) from {source}, with Lean {lean}.

| modules | declarations | steps | with a replayed label |
|---|---|---|---|
| {modules} | {declarations} | {steps} | {labelled} |

- `steps` has a row for each run of a tactic that an author wrote, and for each proof term that
  applies a lemma: the goals before and after, as text and as hypergraphs, the premises that it
  names, and the lemmas that retrieval offers there.
- `declarations` has each declaration's statement, docstring, graph and dependencies.
- `constants` has, for each module, the symbols in the type of each constant that its steps meet.

A `label` restates a step as actions from Mathesis's operator table. A program derives it from the
tactic's text, and keeps it only if Lean reaches the same goals with it.

The folders are the split by module. The `theorem_split` column is a split by theorem. Modules
that were held out are under `held_out/`, and in neither. `manifest.json` lists the modules.

The statements, proofs and docstrings are the work of the exported modules' authors, and stay
under those modules' licences.
"""

_WRITTEN = re.compile(
    r"---\npretty_name: Lean 4 proof steps\nconfigs:\n"
    r"(?:(?:- config_name|  default|  data_files|  - split|    path):.*\n)*---\n"
    + ".*".join(map(re.escape, re.split(r"\{\w+\}", _TEXT)))
)


def is_card(file: Path) -> bool:
    return _WRITTEN.fullmatch(file.read_bytes().decode(errors="replace")) is not None


def write_card(folder: DatasetFolder, manifest: Manifest) -> None:
    """A card that the user has written or edited stays."""
    lines = ["---", "pretty_name: Lean 4 proof steps", "configs:"]
    for table in SCHEMAS:
        if splits := [split for split in SPLITS if any(folder.path.glob(shard(table, split, "*")))]:
            is_default = str(len(lines) == 3).lower()
            lines += [f"- config_name: {table}", f"  default: {is_default}", "  data_files:"]
            lines += [f"  - split: {s}\n    path: {shard(table, s, '*')}" for s in splits]
    project = manifest.project
    source = "Lean's own library" if project is None else f"the project `{project['name']}`"
    if project and project["commit"]:
        source += f" at commit {project['commit']}"
    lean = manifest.toolchain["version"]
    text = _TEXT.format(version=manifest.version, source=source, lean=lean, **manifest.counts)
    if folder.files.may_write(CARD):
        folder.files.write(CARD, "\n".join([*lines, "---", text]).encode())
