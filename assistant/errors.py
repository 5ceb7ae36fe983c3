"""How work below search gives up. Neither error reaches the user."""


class DeclinedError(Exception):
    """The input is outside what a method understands, or past its caps. Another may do."""


class OutOfTimeError(Exception):
    """The budget is spent, so no other method is worth trying."""
