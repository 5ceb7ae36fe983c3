"""What can go wrong, told apart by who can mend it."""


class MathesisError(Exception):
    """Bad input or set-up. The message names the cause and is meant for the user."""


class WorkerBuildError(MathesisError):
    """Our Lean code does not build with this toolchain. The message names the log."""

    def __init__(self, message: str, is_fresh: bool = True) -> None:
        super().__init__(message)
        self.is_fresh = is_fresh
        """False if an earlier build failed, and none was tried this time."""


class RequestError(MathesisError):
    """The worker is healthy and turned a request down."""


class WorkerLostError(MathesisError):
    """The worker crashed, hung or outgrew its memory, and is gone."""


class BystanderError(WorkerLostError):
    """The worker is gone, but this request may not be to blame, so it is worth repeating."""


class ClosedError(MathesisError):
    """The pool was closed while the work was under way."""


class CancelledError(ClosedError):
    """Whoever asked for the work no longer wants it. The worker can be used again."""

    def __init__(self) -> None:
        super().__init__("the work was cancelled")
