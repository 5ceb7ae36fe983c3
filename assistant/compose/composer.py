"""Writes claims with a stored run."""

from collections.abc import Mapping, Sequence

import torch

from assistant.compose.anchors import AnchorGraphs
from assistant.compose.claims import Attribution, Claim, FormalAttribution
from assistant.compose.decoder import Generated
from assistant.compose.model import Model
from assistant.compose.stored import RunHeader
from assistant.tensor_files import Arrays
from lean_bridge.errors import MathesisError


def load_run(model: Model, header: RunHeader, arrays: Arrays) -> None:
    for at, name in enumerate((header.settings.encoder, header.settings.decoder)):
        if model.fingerprints[at] != header.fingerprints[at]:
            raise MathesisError(f"{name} has other weights than when this run was trained")
    try:
        model.trained.load_state_dict({name: torch.from_numpy(a) for name, a in arrays.items()})
    except RuntimeError as error:
        raise MathesisError("the run is damaged: its weights do not fit its header") from error
    model.trained.eval()


def write_claims(
    model: Model, chosen: Sequence[AnchorGraphs], temperature: float, seed: int
) -> list[Claim]:
    """One for each anchor, in one batch."""
    torch.manual_seed(seed)
    with torch.no_grad():
        texts = model.decoder.write(
            list(map(model.prompt, chosen)), model.fuse(chosen), temperature
        )
    first_formal = max(len(graphs.scientific.nodes) for graphs in chosen)
    return [_claim(model, *each, first_formal) for each in zip(chosen, texts, strict=True)]


def _claim(model: Model, graphs: AnchorGraphs, written: Generated, first_formal: int) -> Claim:
    corpus, library = model.index.corpus, model.index.library
    if shares := written.attention:
        informal = _ranked(graphs.scientific.nodes, shares)
        formal = _ranked(graphs.formal.nodes, shares[first_formal:])
    else:
        papers, declarations = model.quoted(graphs)
        informal = dict.fromkeys([graphs.anchor, corpus.paper_of(graphs.anchor).id, *papers])
        formal = dict.fromkeys(declarations)
    pairs = [(graphs.scientific.nodes[a], graphs.formal.nodes[b]) for a, b in graphs.pairs]
    return Claim(
        anchor=graphs.anchor,
        claim=written.text,
        truncated=not written.is_whole,
        results=[
            Attribution(name=name, text=corpus[name].text, attention=share)
            for name, share in informal.items()
            if name in corpus.results
        ],
        papers=[
            Attribution(name=name, text=corpus.papers[name].title, attention=share)
            for name, share in informal.items()
            if name in corpus.papers
        ],
        declarations=[
            FormalAttribution(
                name=name,
                text=library[name].statement,
                attention=share,
                module=library[name].module,
                aligned_with=[result for result, root in pairs if root == name],
            )
            for name, share in formal.items()
        ],
    )


def _ranked(names: Sequence[str], shares: Sequence[float]) -> Mapping[str, float | None]:
    return dict(sorted(zip(names, shares, strict=False), key=lambda pair: -pair[1]))
