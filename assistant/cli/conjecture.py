"""`mathesis conjecture`."""

from assistant.cli.running import new_app

app = new_app("Propose new statements.")
