"""What Lean may read as code, in a text that may be written to mislead.

`lexer.masked` takes the likeliest reading. This keeps whatever any reading would run: what a
string has between braces, and all that follows a place that Lean could read in two ways.
"""

import re

from lean_bridge.text.header import parse_header
from lean_bridge.text.lexer import end_of_comment, spliced

_LEXEME = re.compile(
    r"""(?P<comment>/-|--[^\n]*)|(?P<raw>r(\#*)"(?s:.*?)"\3)|(?P<string>")|[{}]"""
    r"""|(?P<character>'(?:[^'\\]|\\(?:x..|u....|.))')|«[^»]*»|[A-Za-z_][\w'!?]*"""
)
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"', re.S)
_STRING_PIECE = re.compile(r'(?:[^"\\{]|\\.)*(["{])', re.S)
_NEW_TOKENS = re.compile(r"\b(?:notation|syntax|macro|elab|infix|prefix|postfix|binder_predicate)")
_MISLEADING_TOKEN = re.compile(r"""" *\S*(?:--|/-|\\"|«|\S'\S)\S* *\"""")
_MAX_INTERPOLATIONS = 20
_PRIVATE_USE = 0xF0000

_Hidden = list[tuple[int, int, bool]]  # spans, and whether each is part of a literal


def code_of(text: str) -> str:
    """Offsets stay. The header and comments are blank; literals have no words, yet still differ."""
    body = parse_header(text).body_start
    hidden: _Hidden = [(0, body, False)]
    _scan(text, body, hidden, 0)
    stand_ins = (
        (start, stop, re.sub(".", _private_character if is_literal else " ", text[start:stop]))
        for start, stop, is_literal in hidden
    )
    return spliced(text, stand_ins)


def _private_character(found: re.Match[str]) -> str:
    return chr(_PRIVATE_USE + ord(found[0]) % 0xFFFE)


def _scan(text: str, position: int, hidden: _Hidden, nesting: int) -> int | None:
    """Within a string, gives the place of the `}` that surely goes back to it."""
    depth = 0
    while lexeme := _LEXEME.search(text, position):
        start, position = lexeme.span()
        depth += (lexeme[0] == "{") - (lexeme[0] == "}")
        if nesting and depth < 0:
            return start
        if lexeme["string"]:
            if (end := _scan_string(text, start, hidden, nesting)) is None:
                return None
            position = end
        elif lexeme["comment"] or lexeme["raw"] or lexeme["character"]:
            if _may_continue_a_token(text[start - 1 : start], lexeme[0]):
                return None
            position = end_of_comment(text, start) if lexeme[0] == "/-" else position
            hidden.append((start, position, not lexeme["comment"]))
    return None


def _may_continue_a_token(before: str, lexeme: str) -> bool:
    """As in `{x //-x < 0}`, and in a raw string straight after a symbol."""
    if lexeme[0] in "/-":
        return before in ("/", "<", "|")
    is_harmless = lexeme[0] == "'" and lexeme[1:-1].isalnum()
    return not is_harmless and bool(before.strip()) and before not in "([{⟨,"


def _scan_string(text: str, start: int, hidden: _Hidden, nesting: int) -> int | None:
    """Gives its end, if that is the same whether or not Lean interpolates it."""
    if nesting > _MAX_INTERPOLATIONS or not (plain := _STRING.match(text, start)):
        return None
    if _MISLEADING_TOKEN.fullmatch(plain[0]) and _NEW_TOKENS.search(text):
        return None
    if "{" not in plain[0] or text.rfind("}") < start:
        hidden.append((start, plain.end(), True))
        return plain.end()
    own: _Hidden = []
    position: int | None = start
    while position is not None and (piece := _STRING_PIECE.match(text, position + 1)):
        own.append((position, piece.end(), True))
        if piece[1] == "{":
            position = _scan(text, piece.end(), own, nesting + 1)
        elif piece.end() == plain.end():
            hidden += own
            return plain.end()
        else:
            break
    return None
