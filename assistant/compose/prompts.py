"""What the decoder is given as text: the anchor alone, unless it has no graphs to read."""

from assistant.compose.contexts import Context, Contexts
from assistant.compose.settings import Settings, Variant

_ABSTRACTS, _DECLARATIONS = 4, 3
_WHOLE = 16  # tokens, which is more than any fixed phrase has


def spelt_out(context: Context, contexts: Contexts) -> tuple[list[str], list[str]]:
    """The cited papers and the declarations in a text-only prompt."""
    papers = [name for name in context.scientific.nodes if name in contexts.corpus.papers]
    return papers[1 : 1 + _ABSTRACTS], list(context.formal.nodes[:_DECLARATIONS])


def prompt_parts(context: Context, contexts: Contexts, settings: Settings) -> list[tuple[str, int]]:
    """Each with the most tokens that it may take."""
    corpus, tokens = contexts.corpus, settings.tokens
    lines = []
    if settings.variant is Variant.TEXT_ONLY:
        papers, declarations = spelt_out(context, contexts)
        lines += [(corpus[name].text, tokens // 4) for name in papers]
        lines += [(contexts.library[name].text, tokens // 4) for name in declarations]
    lines.append((corpus.paper_of(context.anchor).title, tokens // 2))
    if context.anchor in corpus.results:
        lines.append((f"Known: {corpus[context.anchor].text}", tokens))
    return [part for line in lines for part in (line, ("\n", _WHOLE))] + [("New result:", _WHOLE)]
