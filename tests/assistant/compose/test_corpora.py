import json

import pytest

from assistant import MathesisError
from assistant.compose.library import read_library
from assistant.compose.sources import DataPaths

PREAMBLE = r"""\newtheorem{satz}{Theorem}\newtheorem{rem}{Remark}\newtheorem{lemma}{Hilfssatz}
\newenvironment{slogan}{\comment}{\endcomment}
\newcommand{\see}[1]{\ref{#1}}
\externaldocument[rings-]{rings}
"""
RINGS = r"""\input{preamble}
\begin{document}\title{Rings}
\section{Ideals}\label{ideals}
Ideals are 100\% useful. % \ref{in-a-comment}
\begin{satz}[Krull]\label{krull}
\begin{slogan}Hidden\end{slogan}
Maximal ideals exist.
\end{satz}
\begin{lemma}
\begin{equation}\label{sum} I + J \end{equation} is an ideal.
\end{lemma}
\begin{rem}Of no weight.\end{rem}
\begin{proof}See \ref{krull}.\end{proof}
\begin{proof}[Proof of Theorem~\ref{krull}] By \eqref{sum}. \end{proof}
\begin{verbatim}\ref{in-code}\end{verbatim}
\end{document}
"""
FIELDS = r"""\input{preamble}
\begin{document}
\include{parts/first}
See \ref{lost}.
\end{document}
A draft: \begin{lemma}
"""
PART = r"""\section{Quotients}\label{quotients}
\begin{lemma}\label{residue}A ring has a residue field.\end{lemma}
\begin{proof}
Use \cref{rings-krull, rings-ideals} and \ref{rings-gone}.
\end{proof}
"""


def write_book(folder, save=str.encode):
    (folder / "parts").mkdir(parents=True)
    files = {"preamble": PREAMBLE, "rings": RINGS, "fields": FIELDS, "parts/first": PART}
    for name, text in files.items():
        (folder / f"{name}.tex").write_bytes(save(text))
    return folder


def read(path, order=None):
    warnings = []
    return DataPaths(corpus=path, order=order).read_corpus(warnings.append), warnings


def targets(item):
    return [citation.target for citation in item.cites]


def as_on_windows(text):
    return text.replace("\n", "\r\n").encode("utf-8-sig")


@pytest.mark.parametrize("save", [str.encode, as_on_windows])
def test_latex_gives_sections_results_and_the_places_of_dangling_references(tmp_path, save):
    corpus, warnings = read(write_book(tmp_path, save))
    assert corpus["rings-ideals"].text == r"Rings: Ideals. Ideals are 100\% useful."
    krull, unlabelled, residue = corpus.results.values()
    assert (krull.id, krull.kind, krull.text) == ("rings-krull", "theorem", "Maximal ideals exist.")
    assert targets(krull) == [unlabelled.id] and targets(unlabelled) == []
    assert (residue.paper, targets(residue)) == ("fields-quotients", [krull.id, "rings-ideals"])
    assert krull.time < residue.time
    assert sorted(warnings) == [
        f"warning: {tmp_path / 'fields.tex'}:4: dangling reference to 'lost'",
        f"warning: {tmp_path / 'parts/first.tex'}:4: dangling reference to 'rings-gone'",
    ]


def test_an_order_file_gives_the_times(tmp_path):
    book, order = write_book(tmp_path / "book"), tmp_path / "tags"
    order.write_text("# tag,label\n0001,fields-residue\n0002,krull\n")
    corpus, _ = read(book, order)
    krull, unlisted, residue = corpus.results.values()
    assert corpus[residue.paper].time <= residue.time < krull.time < unlisted.time
    order.write_text("other\n")
    with pytest.raises(MathesisError, match="lists no label"):
        read(book, order)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"\n\\begin{lemma} x", r"a.tex:2: .begin.lemma. is not matched"),
        (b"\\begin{lemma}\n\\end{proof}", r"a.tex:1: .begin.lemma. is not matched"),
        (b"\\input{a}", "a.tex:1: .* does not end"),
        (b"\n\n\xe9tale", "a.tex:3: not UTF-8"),
        (b"Prose.", "holds no theorem"),
    ],
)
def test_bad_latex_is_refused(tmp_path, text, cause):
    (tmp_path / "a.tex").write_bytes(text)
    with pytest.raises(MathesisError, match=cause):
        read(tmp_path)


def test_json_lines_read_alike_however_they_are_saved(papers, corpus, tmp_path):
    assert targets(corpus["orders#C1"]) == ["orders#T1", "groups#T1"]
    assert corpus["orders"].cites[0].weight > corpus["residues"].cites[0].weight
    assert corpus["residues"].time < corpus["powers#T1"].time < corpus["cauchy"].time
    extra = {"id": "new", "title": "New", "date": "2021-01-02", "citations": ["nowhere"]}
    file = tmp_path / "papers.jsonl"
    file.write_bytes(as_on_windows(f"{papers.read_text()}\n{json.dumps(extra)}"))
    again, warnings = read(file)
    assert again.results == corpus.results
    assert warnings == [f"warning: {file}:10: dangling reference to 'nowhere' in new"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("[", "one JSON object"),
        ('{"id": "b", "date": 2000}', "title: Field required"),
        ('{"id": "b", "title": "B", "date": "01/02/2024"}', "date: .*YYYY-MM-DD"),
        ('{"id": 1911.0630, "title": "B", "date": 2000}', "id: .*string"),
        ('{"id": "a", "title": "B", "date": 2000}', "also on line 1"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    (file := tmp_path / "c.jsonl").write_text('{"id": "a", "title": "A", "date": 2000}\n' + line)
    with pytest.raises(MathesisError, match=f"c.jsonl:2: .*{cause}"):
        read(file)


def test_an_anchor_is_found_by_its_label_if_that_is_enough(corpus):
    assert corpus.find("C1") == "orders#C1"
    for name, cause in (("T1", "more than one"), ("sylov", "try sylow")):
        with pytest.raises(MathesisError, match=cause):
            corpus.find(name)


def test_the_library_has_no_private_generated_or_held_out_declaration(export):
    assert set(read_library(export)) == {"card_dvd", "order_dvd", "prime_dvd", "coset", "Subgroup"}
