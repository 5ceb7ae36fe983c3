"""Fills a column of `checked.tsv` from two releases' API documentation, as doc-gen4 writes it.

    python compare_docs.py DOCS_OF_4.33 OTHER_DOCS OTHER_VERSION

It marks `=` where the signatures agree and `!` where the name is absent. Where they differ, it
prints both and leaves `?`, for a reader to decide. Marks other than `?` are kept.
"""

import csv
import html
import re
import sys
from pathlib import Path

CHECKED = Path(__file__).with_name("checked.tsv")

_DECLARATION = re.compile(r'<div class="decl(?: sorried)?" id="([^"]+)">')
_HEADER = re.compile(r'<span class="decl_name">.*?</a></span>(.*?</div>)</div>', re.DOTALL)
_FIELD = re.compile(
    r'<li (?:id="([^"]+)" )?class="structure_field[^>]*>'
    r'<div class="structure_field_info">(.*?)</div>',
    re.DOTALL,
)
_CONSTRUCTOR = re.compile(
    r'<li class="constructor" id="([^"]+)">(.*?)(?:<div class="inductive_ctor_doc">|</li>)',
    re.DOTALL,
)
_STRUCTURE = re.compile(
    r'<(?:ul class="structure_fields"|li class="structure_ext_ctor") id="([^"]+)"'
)
_LINK = re.compile(r'<a href="[^"#]*#([^"]+)">[\w.]+</a>')


def _text(markup: str) -> str:
    """With full names, since a type is shown without the namespaces that are open."""
    return " ".join(html.unescape(re.sub("<[^>]*>", "", _LINK.sub(r"\1", markup))).split())


def signatures(docs: Path) -> dict[str, str]:
    found: dict[str, str] = {}
    for page in (p for root in ("Init", "Std", "Lean") for p in docs.glob(f"{root}/**/*.html")):
        _, *parts = _DECLARATION.split(page.read_text(encoding="utf-8"))
        for name, body in zip(parts[::2], parts[1::2], strict=True):
            fields = _FIELD.findall(body)
            for part, markup in (*fields, *_CONSTRUCTOR.findall(body)):
                found[html.unescape(part)] = _text(markup)
            if constructor := _STRUCTURE.search(body):
                found[html.unescape(constructor[1])] = "; ".join(_text(m) for _, m in fields)
            if header := _HEADER.search(body):
                found[html.unescape(name)] = _text(header[1])
    return found


def main(reference_docs: str, other_docs: str, version: str) -> None:
    ours, theirs = signatures(Path(reference_docs)), signatures(Path(other_docs))
    with CHECKED.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", restval=""))
    for row in (row for row in rows if row.setdefault(version, "?") in ("?", "")):
        name = row["name"]
        if name in ours and name not in theirs:
            row[version] = "!"
        elif name in ours and ours[name] == theirs[name]:
            row[version] = "="
        else:
            row[version] = "?"
            print(f"{name}\n  4.33: {ours.get(name)}\n  {version}: {theirs.get(name)}")
    columns = sorted(rows[0], key=lambda column: (column != "name", column))
    lines = ["\t".join(columns), *("\t".join(row[c] for c in columns).rstrip() for row in rows)]
    CHECKED.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
