"""Mathesis from Python. Only the names in `__all__` are public; every submodule is private."""

from assistant.proposer.settings import Proposer
from assistant.prover.prover import Prover
from assistant.prover.report import Report
from assistant.prover.results import Result, Status
from lean_bridge.errors import MathesisError
from lean_bridge.workers.document import Diagnostic

__all__ = ["Diagnostic", "MathesisError", "Proposer", "Prover", "Report", "Result", "Status"]
