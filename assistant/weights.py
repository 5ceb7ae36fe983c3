"""The tunable weights of search, by section and name. `benchmarks.fit_weights` fits them."""

import tomllib
from pathlib import Path

TABLE = Path(__file__).with_name("weights.toml")
WEIGHTS: dict[str, dict[str, float]] = tomllib.loads(TABLE.read_text(encoding="utf-8"))
