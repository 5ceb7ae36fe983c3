"""Where a run's corpus and library are."""

from pathlib import Path

from pydantic import BaseModel

from assistant.compose.corpus import Corpus
from assistant.compose.jsonl import read_jsonl
from assistant.compose.latex import read_latex
from assistant.compose.library import Library, read_library
from assistant.compose.settings import Variant
from lean_bridge.errors import MathesisError
from lean_bridge.projects.toolchain import Notify


class DataPaths(BaseModel, frozen=True):
    corpus: Path
    order: Path | None = None
    formal: Path | None = None

    def absolute(self) -> "DataPaths":
        return DataPaths(**{name: path and path.absolute() for name, path in self})

    def read_corpus(self, notify: Notify) -> Corpus:
        said = set()

        def warn(message: str) -> None:
            if message not in said:  # Many documents may take in the same file.
                said.add(message)
                notify(f"warning: {message}")

        if self.corpus.is_dir():
            corpus = read_latex(self.corpus, self.order, warn)
        elif self.corpus.suffix.lower() == ".tex":
            raise MathesisError(f"{self.corpus}: give the folder that holds it")
        elif self.order:
            raise MathesisError("--order is for a folder of LaTeX; JSON lines have their own dates")
        else:
            corpus = read_jsonl(self.corpus, warn)
        if not corpus.results:
            raise MathesisError(f"{self.corpus} holds no theorem")
        return corpus

    def read_library(self, variant: Variant) -> Library:
        if self.formal is None and variant is Variant.FULL:
            raise MathesisError("give --formal, or --variant paper-graph-only to do without it")
        if self.formal is None or variant is Variant.PAPER_GRAPH_ONLY:
            return {}
        return read_library(self.formal)
