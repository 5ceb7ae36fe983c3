"""`mathesis conjecture`."""

from assistant.cli.compose import claims
from assistant.cli.running import new_app

app = new_app("Propose new statements.")
app.command()(claims)
