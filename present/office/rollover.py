"""What a rollover did, and what it leaves for a person to do."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from housebook.audit.log.entries import Follows, LogCarried, LogCreated
from housebook.audit.log.notes import Head
from housebook.settings.spellings import currency


class RolloverReply(TypedDict):
    log: str
    origin: str
    key: Annotated[str, Meta(description="The new log's public key, for auditors and witnesses.")]
    key_file: str
    follows: Annotated[str, Meta(description="The origin of the log before.")]
    gap: Literal["none", "known", "unknown"]
    entries_kept: int
    entries_signed: int | None
    left_open: list[str]
    waiting: list[str]
    meters: dict[str, str]
    reserves: dict[str, str]
    recovered_admin: str | None
    live: Annotated[bool, Meta(description="Made while tables played, so round numbers go on.")]


def rollover_json(
    created: LogCreated, follows: Follows, carried: LogCarried, log: Path, key_file: Path
) -> RolloverReply:
    kept, signed = (Head.in_note(note).size for note in (follows.head, follows.lost_head or follows.head))
    money = {rules.currency.code: rules.currency for rules in carried.carried.rules.values()}
    meters = {
        key: (meter, money.get(key[-3:]) or currency(key[-3:]))
        for key, meter in carried.carried.meters.items()
    }
    return {
        "log": str(log),
        "origin": created.origin,
        "key": created.verifier_key,
        "key_file": str(key_file),
        "follows": follows.origin,
        "gap": follows.gap,
        "entries_kept": kept,
        "entries_signed": None if follows.gap == "unknown" else signed,
        "left_open": [started.round for started in carried.left_open],
        "waiting": list(carried.carried.changes),
        "meters": {key: unit.text(meter.amount) for key, (meter, unit) in meters.items()},
        "reserves": {key: unit.text(meter.reserve) for key, (meter, unit) in meters.items() if meter.reserve},
        "recovered_admin": carried.recovered_admin,
        "live": carried.last_rounds is not None,
    }


def rollover_lines(facts: RolloverReply) -> Iterator[str]:
    yield f"Created {facts['log']}, with the origin {facts['origin']}. Its key is {facts['key_file']}."
    yield f"It follows {facts['follows']} after {facts['entries_kept']:,} entries."
    if facts["gap"] == "known":
        yield (
            f"There is a gap: that log's key had last signed {facts['entries_signed']:,} entries. "
            "Whatever the lost ones paid or changed is in neither log."
        )
    elif facts["gap"] == "unknown":
        yield "The gap is unknown: no copy of its last head was found, so entries may have been lost."
    else:
        yield "There is no gap."
    for meter, amount in facts["meters"].items():
        reserve = f", with a reserve of {facts['reserves'][meter]}" if meter in facts["reserves"] else ""
        yield f"The meter {meter} carries over at {amount}{reserve}."
    if facts["left_open"]:
        yield (
            f"Left open: {', '.join(facts['left_open'])}. "
            f"Settle each seat with `housebook rounds adjust ROUND --origin {facts['follows']}`."
        )
    if facts["waiting"]:
        yield f"Still waiting: {', '.join(facts['waiting'])}."
    if facts["gap"] != "none" and (facts["left_open"] or facts["waiting"]):
        yield "Lost entries may have settled, approved or cancelled these. Check your wallet system first."
    if admin := facts["recovered_admin"]:
        yield f"Nobody signed in for this, and the log says so. {admin} has a new password."
        yield "Every other password and token is lost: use `housebook user password` and `token create`."
    if facts["live"]:
        yield "Round numbers go on. `housebook serve` finds the new log from the same command line."
    yield "From now on, name the new log and key in --db and --key-file, or in their variables. Back it up."
    yield "Keep the old log, and give auditors the new key: `housebook key` on the new log prints it."
    yield "If witnesses cosign this log, give each the new key."
