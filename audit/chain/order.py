"""Putting logs in order, and refusing those that are no one history."""

from collections.abc import Iterable
from itertools import pairwise

from housebook.audit.chain.headers import ChainHeader
from housebook.engine.errors import Damage, Refusal


def in_order(headers: Iterable[ChainHeader]) -> list[ChainHeader]:
    """Oldest first. Of a log and its backups only the longest is kept, so that nothing counts twice."""
    longest: dict[str, ChainHeader] = {}
    for header in sorted(headers, key=lambda header: -header.head.size):
        kept = longest.setdefault(header.origin, header)
        if kept.created != header.created or not kept.has(header.head):
            raise Damage(
                "two_histories",
                f"{kept.path} and {header.path} are both the log {kept.origin}, but have other entries. "
                "Give them both to `housebook verify`.",
            )
    ordered = sorted(longest.values(), key=lambda header: len(header.earlier))
    for header in ordered:
        _require_one_line(header, ordered[-1])
    for earlier, later in pairwise(ordered):
        _require_joined(earlier, later)
    return ordered


def _require_one_line(header: ChainHeader, newest: ChainHeader) -> None:
    """Each log names all that came before it, so a fork shows even where the logs at it are not given."""
    if header.line[0] != newest.line[0]:
        raise Refusal(
            "other_casino",
            f"{header.path} and {newest.path} are logs of two casinos: neither follows the other. "
            "Give the logs of one casino at a time.",
        )
    for parent, ours, theirs in zip(header.line, header.line[1:], newest.line[1:], strict=False):
        if ours != theirs:
            raise Refusal(
                "two_successors",
                f"The log {parent} has two successors: {ours}, by {header.path}, and {theirs}, by "
                f"{newest.path}. Give only the logs that the casino went on with.",
            )


def _require_joined(earlier: ChainHeader, later: ChainHeader) -> None:
    follows, named = later.created.follows, later.taken_over
    if not (follows and named and follows.origin == earlier.origin):
        return
    if follows.verifier_key != earlier.created.verifier_key or earlier.successor_key not in (
        None,
        later.created.verifier_key,
    ):
        message = f"{earlier.path} and {later.path} name each other, but with other keys."
        raise Damage("chain_key_mismatch", f"{message} Give them both to `housebook verify`.")
    if named.size <= earlier.head.size and not earlier.has(named):
        message = f"{later.path} follows a signed head that {earlier.path} never had."
        raise Damage("two_histories", f"{message} Give them both to `housebook verify`.")
