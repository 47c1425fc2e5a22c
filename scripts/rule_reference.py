"""The page docs/reference/rule-files.md, from the JSON Schemas."""

from collections.abc import Iterator

from housebook.rules import schemas
from housebook.settings.schema import expected, walk


def render() -> str:
    hands = schemas.schema("paytable")["properties"]["pays"]["properties"]
    lines = [
        "# Keys of rule files",
        "",
        "Made from the JSON Schemas by `scripts/references.py`.",
        "[House rules](../rules.md) shows how to use them.",
        *_section("A variant", "It needs `name`, and `game` or `extends`.", "variant"),
        *_section("A paytable", "It needs `name` and `pays`.", "paytable"),
        "",
        "## Hands",
        "",
        "These are the keys under `pays` and `prizes`.",
        "",
        "| Key | Meaning |",
        "|---|---|",
        *(f"| `{hand}` | {part['description']} |" for hand, part in hands.items()),
    ]
    return "\n".join(lines) + "\n"


def _section(title: str, needs: str, kind: schemas.Kind) -> Iterator[str]:
    yield from ("", f"## {title}", "", needs, "", "| Key | Takes | Default | Meaning |", "|---|---|---|---|")
    for keys, part in walk(schemas.schema(kind)):
        if {"paytable", "pays", "prizes"}.isdisjoint(keys[:-1]):
            default = f"`{part['default']}`" if "default" in part else ""
            yield f"| `{'.'.join(keys)}` | {expected(part)} | {default} | {part['description']} |"
