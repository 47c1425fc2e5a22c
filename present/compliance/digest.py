"""A digest, and its comparison with an earlier one, in words and as JSON."""

import json
from collections.abc import Iterator
from typing import Any

from msgspec import to_builtins

from housebook.compliance.digest import Difference, Digest


def as_file(digest: Digest) -> bytes:
    """One file to a line, so that two digests can be compared by eye or with `diff`."""
    return f"{json.dumps(to_builtins(digest), indent=1)}\n".encode()


def as_json(digest: Digest, earlier: Digest | None, differences: list[Difference]) -> dict[str, Any]:
    compared = earlier and {
        "made": earlier.made,
        "rules": earlier.rules is not None,
        "differences": to_builtins(differences),
    }
    return {"ok": not differences, **to_builtins(digest), "against": compared}


def lines(digest: Digest) -> Iterator[str]:
    yield f"Housebook {digest.version}, at {digest.made}"
    yield f"SHA-256 of the {len(digest.files)} files of code and data:"
    yield f"  {digest.code}"
    if rules := digest.rules:
        yield f"SHA-256 of the rules in force in the {rules.mode} log {rules.origin}:"
        yield from [f"  {checksum}  {table}" for table, checksum in rules.tables.items()] or ["  no tables"]


def comparison_lines(digest: Digest, earlier: Digest, differences: list[Difference]) -> Iterator[str]:
    if not differences:
        what = "code and the rules are" if earlier.rules else "code is"
        yield f"The {what} the same as at {earlier.made}."
    else:
        yield f"Different from the digest of {earlier.made}:"
    for one in differences:
        change = "added" if one.before is None else "removed" if one.after is None else "changed"
        values = f" from {one.before[:12]} to {one.after[:12]}" if one.before and one.after else ""
        yield f"  {'rules of table' if one.kind == 'table' else one.kind} {one.name}: {change}{values}"
    if digest.rules and not earlier.rules:
        yield "The earlier digest has no rules, so they were not compared."
    elif digest.rules and earlier.rules and digest.rules.origin != earlier.rules.origin:
        yield f"The earlier rules were those of another log, {earlier.rules.origin}."
