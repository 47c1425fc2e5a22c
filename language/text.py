"""Other people's text, made safe to show."""

import unicodedata


def printable(text: str, *, lines: bool = False) -> str:
    """Spell out the characters that could steer a terminal or reorder a line, such as `\\x1b`."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in _UNSAFE and not (lines and char == "\n") else char
        for char in text
    )


_UNSAFE = {"Cc", "Cf", "Cs", "Zl", "Zp"}
