from lean_bridge.text.brackets import end_of_brackets
from lean_bridge.text.commands import commands
from lean_bridge.text.lexer import hole_spans, masked, occurrences


def test_comments_and_literals_are_blanked_in_place():
    text = 'a /- /- ( -/\n-/ "s\\" --" r#"""# \'(\' h\' -- sorry\nsorry'
    assert masked(text) == "a           \n   ________ ______ ___ h'         \nsorry"
    assert hole_spans(text) == [(len(text) - 5, len(text))]


def test_a_name_is_counted_only_where_it_stands_alone():
    assert occurrences("h", "h h' ih h₁ x.h (h).1 h.symm") == 3


def test_brackets_end_where_they_close():
    assert end_of_brackets("(a ⟨b⟩ c) d", 1) == 8
    assert end_of_brackets("a (b)", 0) == 5


def test_commands_know_their_place_scopes_and_names():
    text = """namespace A.B
@[expose] public meta section
meta def f := 1
class inductive C | c
end
theorem _root_.t : True := trivial
end A.B
example : True := trivial
"""
    found = commands(text)
    assert all(text.startswith(command.text, command.start) for command in found)
    assert [command.depth for command in found] == [2, 3, 3, 3, 2, 2, 0, 0]
    assert [declared for command in found for declared in command.declared] == [
        ("def", "A.B.f"),
        ("inductive", "A.B.C"),
        ("theorem", "t"),
    ]
