"""The manual's links and paths lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("*/README.md")]
PAGES = [page for page in PAGES if not page.parent.name.startswith(".")]
EXAMPLES = {"assistant/srk/factor.py"}  # The reader writes these.


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "editors/vscode/README.md"], ids=lambda p: str(p.relative_to(ROOT))
)
def test_links_and_paths_exist(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)
    roots = "assistant|lean_bridge|lake-workspace|benchmarks|examples|tests|scripts"
    paths = set(re.findall(rf"`((?:{roots})/[\w/.-]*)`", prose(page))) - EXAMPLES
    assert not [path for path in paths if not (ROOT / path).exists()]
