"""The dataset card. Its front matter tells Hugging Face `datasets` where the shards are."""

import re

from assistant.datasets.folder import SPLITS, DatasetFolder, Manifest
from assistant.datasets.schema import SCHEMAS
from lean_bridge.files import write_atomically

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


def write_card(folder: DatasetFolder, manifest: Manifest) -> None:
    """A card that the user has written or edited stays."""
    card = folder.path / "README.md"
    if card.exists() and not _WRITTEN.fullmatch(card.read_bytes().decode(errors="replace")):
        return
    lines = ["---", "pretty_name: Lean 4 proof steps", "configs:"]
    for table in SCHEMAS:
        directories = {split: folder.directory(table, split) for split in SPLITS}
        filled = {s: path for s, path in directories.items() if any(path.glob("*.parquet"))}
        if filled:
            is_default = str(len(lines) == 3).lower()
            lines += [f"- config_name: {table}", f"  default: {is_default}", "  data_files:"]
        for split, path in filled.items():
            pattern = f"{path.relative_to(folder.path).as_posix()}/*.parquet"
            lines += [f"  - split: {split}", f"    path: {pattern}"]
    project = manifest.project
    source = "Lean's own library" if project is None else f"the project `{project['name']}`"
    if project and project["commit"]:
        source += f" at commit {project['commit']}"
    lean = manifest.toolchain["version"]
    text = _TEXT.format(version=manifest.version, source=source, lean=lean, **manifest.counts)
    write_atomically(card, "\n".join([*lines, "---", text]).encode())
