"""One LaTeX document's sections and results, with their labels and references."""

import re
from dataclasses import dataclass, field

from assistant.compose.corpus import KINDS, relevance
from assistant.compose.latex_files import Document
from lean_bridge.errors import MathesisError

_BRACED = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_OPTION = r"\s*\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_REFERENCE = r"\\(?:eq|auto|page|name|[cCvV])?ref\*?\s*\{([^{}#]*)\}"
_LABEL = r"\\label\s*(?:\[\w*\])?\{([^{}#]*)\}"
_TOKEN = re.compile(
    rf"\\(?:chapter|section)\*?(?:{_OPTION})?\s*{_BRACED}"
    rf"|\\(begin|end)\s*\{{([^{{}}]*)\}}|{_LABEL}|{_REFERENCE}"
)
_DECLARED = re.compile(r"\\(?:sp)?newtheorem\*?\s*\{([^{}]*)\}\s*(?:\[\w*\])?\s*\{([^{}]*)\}")
_HIDDEN = re.compile(r"\\newenvironment\{(\w+)\}\{\\comment\}|\\excludecomment\{(\w+)\}")
_EXTERNAL = re.compile(r"\\externaldocument\s*(?:\[([^\]]*)\])?\s*\{([^{}]*)\}")
_PROOF_OF = re.compile(rf"\s*\[[^\]]*?\bof\b[^\]]*?{_REFERENCE}")
_LAYOUT = re.compile(
    rf"{_LABEL}|\\(?:noindent|medskip|maketitle|phantomsection|tableofcontents)\b"
    rf"|\\(?:title|author|date){_BRACED}|\\(?:begin|end)\{{(?:enumerate|itemize|abstract)\}}"
)
_SHORT_NAMES = dict(zip(("thm", "prop", "cor", "lem", "defn"), KINDS, strict=True))
_CONTEXT, _ABSTRACT_CHARACTERS = 60, 1500


@dataclass
class Mention:
    label: str
    weight: int
    offset: int


@dataclass(eq=False)
class Item:
    """A section, or a result in one. `labels` has those of its equations too."""

    offset: int
    title: str = ""
    kind: str = ""
    section: "Item | None" = None
    text: str = ""
    own_label: str | None = None
    labels: list[tuple[str, int]] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)


class Outline:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._text = "".join(document.pieces).rsplit("\\end{document}", 1)[0]
        self.externals = [(found[1] or "", found[2]) for found in _EXTERNAL.finditer(self._text)]
        self._kinds = {kind: kind for kind in KINDS} | _SHORT_NAMES
        for name, heading in _DECLARED.findall(self._text):
            usual = self._kinds.get(name := name.rstrip("*"), "")
            self._kinds[name] = next((kind for kind in KINDS if kind in heading.lower()), usual)
        hidden = "|".join("".join(names) for names in _HIDDEN.findall(self._text))
        self._hidden = re.compile(rf"\\begin\{{({hidden})\}}.*?\\end\{{\1\}}", re.S)
        title = re.search(rf"\\title(?:{_OPTION})?\s*{_BRACED}", self._text)
        self._title = self._clean(title[1]) if title else ""
        body = re.search(r"\\begin\{document\}", self._text)
        self.is_fragment = body is None
        self.items = [Item(body.end() if body else 0, self._title or document.name)]
        self._scan()

    def _scan(self) -> None:
        section = latest = self.items[0]
        opening: int | None = section.offset  # where the section's opening prose starts
        open_items: list[tuple[re.Match[str], Item]] = []  # the statements and proofs we are in
        depth = 0  # of other environments, such as equations, since the last item began
        for token in _TOKEN.finditer(self._text, section.offset):
            heading, edge, name, label, references = token.groups()
            owner = open_items[-1][1] if open_items else section
            kind = self._kinds.get((name or "").rstrip("*"))
            if opening is not None and (heading is not None or kind is not None):
                section.text = self._clean(self._text[opening : token.start()])
                section.text, opening = section.text[:_ABSTRACT_CHARACTERS], None
            if heading is not None:
                title = ": ".join(filter(None, (self._title, self._clean(heading))))
                self.items.append(section := Item(token.start(), title))
                opening, latest, depth = token.end(), section, 0
            elif label is not None:
                owner.labels.append((label.strip(), token.start()))
                if not depth and len(owner.labels) == 1:
                    owner.own_label = label.strip()
            elif references is not None:
                context = self._text[max(token.start() - _CONTEXT, 0) : token.start()]
                part = "introduction" if opening is not None else ""
                weight = relevance("proof" if owner.kind else part, context)
                labels = filter(None, map(str.strip, references.split(",")))
                owner.mentions += [Mention(each, weight, token.start()) for each in labels]
            elif edge == "begin" and kind:
                self.items.append(latest := Item(token.start(), kind=kind, section=section))
                open_items.append((token, latest))
                depth = 0
            elif edge == "begin" and name == "proof":
                open_items.append((token, self._proved(token.end()) or latest))
            elif kind or name == "proof":
                self._close(open_items, token)
            else:
                depth += 1 if edge == "begin" else -1
                latest = section if kind == "" and not open_items else latest  # as after a remark
        if open_items:
            raise self._unmatched(open_items[-1][0])
        if opening is not None:
            section.text = self._clean(self._text[opening:])[:_ABSTRACT_CHARACTERS]

    def _close(self, open_items: list[tuple[re.Match[str], Item]], end: re.Match[str]) -> None:
        if not open_items:
            raise self._unmatched(end)
        begin, item = open_items.pop()
        if begin[3] != end[3]:
            raise self._unmatched(begin)
        if end[3] != "proof":
            item.text = self._clean(
                re.sub(f"^{_OPTION}", "", self._text[begin.end() : end.start()])
            )

    def _proved(self, offset: int) -> Item | None:
        """The result that a heading such as `[Proof of Theorem \\ref{main}]` names."""
        named = _PROOF_OF.match(self._text, offset)
        return next((i for i in self.items if i.own_label == named[1]), None) if named else None

    def _unmatched(self, token: re.Match[str]) -> MathesisError:
        return MathesisError(f"{self.document.place(token.start())}: {token[0]} is not matched")

    def _clean(self, text: str) -> str:
        text = _LAYOUT.sub(" ", self._hidden.sub(" ", text))
        return " ".join(re.sub(_REFERENCE, "[ref]", text).replace("\\item", " - ").split())
