"""The constants that each declaration of a built module names, from its `.ilean` file."""

import json
from collections import defaultdict
from pathlib import Path

from lean_bridge.errors import MathesisError
from lean_bridge.projects.modules import user_name

_PARENT = 4  # After a usage's range comes the declaration that it is in, if it is in one.


def citations_in(ilean: Path) -> dict[str, list[str]]:
    found = defaultdict(list)
    try:
        for key, reference in json.loads(ilean.read_bytes())["references"].items():
            if constant := json.loads(key).get("c"):
                for parent in {usage[_PARENT] for usage in reference["usages"] if usage[_PARENT:]}:
                    found[user_name(parent)].append(constant["n"])
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise MathesisError(f"{ilean} is damaged; build its module again") from error
    return found
