"""A goal's picture is as wide as the goal needs, and all of its text lies inside it."""

from itertools import combinations
from xml.etree import ElementTree

import pytest

from assistant.picture.svg import as_svg

SIDEBAR = 260  # The room in VS Code's sidebar at its default width
GLYPH = 0.6  # The width of a monospace character, in font sizes
SMALL = "example (a b : Nat) (h : b ≤ a) : a - b + b = a := sorry"


def labels(svg):
    """Each text with its left and right ends and its baseline."""
    for text in svg.findall("{*}text"):
        width = GLYPH * float(text.get("font-size", svg.get("font-size"))) * len(text.text)
        left = float(text.get("x")) - (0 if text.get("text-anchor") == "start" else width / 2)
        yield text.text, left, left + width, float(text.get("y"))


def test_a_small_goal_fits_the_sidebar_with_a_legend_of_what_is_drawn(goal_in):
    svg = ElementTree.fromstring(as_svg(goal_in(SMALL).graph))
    assert float(svg.get("width")) <= SIDEBAR
    texts = {text for text, *_ in labels(svg)}
    assert {"variable", "compound", "predicate"} <= texts and "quantifier" not in texts


@pytest.mark.parametrize(
    "text",
    [
        "example : False := sorry",
        SMALL,
        "example (p q : Prop) (the_first_fact : p) (the_second_fact : q) : p ∧ q := sorry",
        "example (xs : List Nat) : ∀ n, n ∈ xs ∨ 0 < n → ∃ k, xs.length + n = k + 1 := sorry",
    ],
)
def test_no_label_is_cut_off_or_covers_another(goal_in, text):
    svg = ElementTree.fromstring(as_svg(goal_in(text).graph))
    found = list(labels(svg))
    for label, left, right, y in found:
        assert 0 <= left < right <= float(svg.get("width")) and y < float(svg.get("height")), label
    for (one, left, right, y), (other, other_left, other_right, other_y) in combinations(found, 2):
        assert y != other_y or right <= other_left or other_right <= left, (one, other)
