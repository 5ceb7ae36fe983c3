"""What `POST /rank` takes and gives."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from assistant.actions.action import Action
from assistant.actions.operand_json import operand_json, operands_from_json
from assistant.brain.ranker import BrainInput, PremiseMatch, Ranking
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import FORMAT_VERSION, Hypergraph

MAX_GOALS, MAX_WIDTH, MAX_PREMISES, MAX_WITNESSES = 64, 64, 1024, 256
_LARGEST_COUNT = 2**31

Chance = Annotated[float, Field(ge=0, le=1.001)]


def _of_known_version(graph: Any) -> Any:
    if isinstance(graph, dict) and graph.get("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise ValueError("this hypergraph format is not known to this release")
    return graph


class RankedGoal(BaseModel):
    model_config = ConfigDict(extra="ignore", allow_inf_nan=False)

    graph: Annotated[Hypergraph, BeforeValidator(_of_known_version)]
    offers: tuple[PremiseMatch, ...] = Field((), max_length=MAX_PREMISES)
    witnesses: tuple[Witness, ...] = Field((), max_length=MAX_WITNESSES)
    energies: dict[str, Chance] = {}
    operators: frozenset[str] | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        self.graph.check()
        for match in self.offers:
            if match.place is not None and match.place not in range(len(self.graph.context)):
                raise ValueError("a premise's place is not in the context")
            if any(
                n not in range(_LARGEST_COUNT)
                for n in (match.signature.line or 0, match.signature.arity)
            ):
                raise ValueError("a signature's line or arity is out of range")
        names = (match.signature.name for match in self.offers)
        "".join([*names, *(s for w in self.witnesses for s in w.steps)]).encode()  # No surrogates.
        if any(witness.weight < 0 for witness in self.witnesses):
            raise ValueError("a witness's weight is negative")
        return self

    @classmethod
    def of(cls, shown: BrainInput) -> "RankedGoal":
        return cls.model_construct(offers=shown.premises, **vars(shown))

    def brain_input(self) -> BrainInput:
        return BrainInput(self.graph, self.offers, self.witnesses, self.energies, self.operators)


class RankRequest(BaseModel):
    goals: list[RankedGoal] = Field(max_length=MAX_GOALS)
    width: int = Field(16, ge=0, le=MAX_WIDTH, description="Actions for each goal")


class RankedAction(BaseModel):
    operator: str
    operands: list[Any]
    chance: Chance


class Ranked(BaseModel):
    value: Chance
    actions: list[RankedAction]
    premises: list[tuple[str, Chance]]

    @classmethod
    def of(cls, ranking: Ranking) -> Self:
        actions = [
            RankedAction(operator=a.name, operands=operand_json(a.operands, str), chance=chance)
            for a, chance in ranking.actions
        ]
        return cls(value=ranking.value, actions=actions, premises=list(ranking.premises))

    def ranking(self) -> Ranking:
        actions = (
            (Action(a.operator, operands_from_json(a.operands)), a.chance) for a in self.actions
        )
        return Ranking(self.value, tuple(actions), tuple(self.premises))


class RankReply(BaseModel):
    rankings: list[Ranked]
