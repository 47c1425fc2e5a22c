"""Rule files as an operator would write them."""

from housebook.rules.loader import load_text, validate_text

PAYTABLE = """\
name: vip
pays:
  royal_flush: 200 to 1
  straight_flush: 50 to 1
  four_of_a_kind: 20 to 1
  full_house: 7 to 1
  flush: 5 to 1
  straight: 4 to 1
  three_of_a_kind: 3 to 1
  two_pair: 2 to 1
  pair: 1 to 1
  high_card: 1 to 1
"""


def variant(lines="", extends="caribbean-stud"):
    """`lines` start at line 3."""
    return f"name: test\nextends: {extends}\n{lines}\n"


def in_place(paytable):
    """The `paytable:` key with this table written under it."""
    return "paytable:\n" + "".join(f"  {line}\n" for line in paytable.splitlines())


def rules_of(lines="", extends="caribbean-stud"):
    return load_text(variant(lines, extends), "test.yaml").rules


def problems_of(text):
    return [(problem.line, problem.message) for problem in validate_text(text, "test.yaml").problems]
