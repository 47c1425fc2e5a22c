"""A forger with the real key changes each field of each kind of entry in turn.

Either `verify` catches every such change, or docs/reference/log-format.md lists it as the writer's word.
"""

import copy
import re
import shutil
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from housebook.audit.log.entries import KINDS
from housebook.audit.log.times import later
from housebook.audit.log.versions import schemas
from housebook.audit.verification.verify import verify_logs
from housebook.engine.errors import Refusal
from housebook.engine.round import Move, Stake
from housebook.games.banked.rules import PAY_KEYS
from support.casino import Casino
from support.every_game import every_game
from support.every_kind import every_kind
from support.forgery import documents, keys_of, sign_as
from support.rule_files import rules_of

DOCS = Path(__file__).parents[2] / "docs" / "reference" / "log-format.md"
MAPPINGS = {
    "replaces",
    "users",
    "tokens",
    "tables",
    "meters",
    "changes",
    "shift_keys",
    "hand_tables",
    "balances",
    "complaints",
    "side_bets",
    "pays",
    "prizes",
    "others",
    "envy",
    "label",
    *PAY_KEYS,
}
BANKED_FIELDS = {
    "round.decided multiple",
    "change.approved meters.after.reserve",
    "round.settled result.seats.wagers.envy",
    "round.settled result.meter.released",
    "round.voided result.meter.after.reserve",
    "log.carried carried.meters._.reserve_millionths",
    "rules.stored document.streets.board",
}
INSTEAD = {"Europe/Malta": "Europe/Rome", "06:00": "07:00", "00:00": "07:00", "USD": "EUR"}
INSTEAD |= {"main": "cards", "cards": "main", "spare": "main"}
USERS = {"house", "admin", "admin2", "manager1", "manager2", "auditor", "dealer", "dealer2", "relief"}


def enums(schema):
    if isinstance(schema, dict) and "enum" in schema:
        yield set(schema["enum"])
    elif isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from enums(part)


CHOICES = [USERS, *enums(schemas())]


def leaves(value, keys=(), name=""):
    """Each value with the keys that lead to it, and its field's name. A list's items share their name."""
    if isinstance(value, dict):
        by_name = name.rpartition(".")[2] in MAPPINGS or name == "carried.rules"
        by_name = by_name and not isinstance(keys[-1], int)  # an approval lists its meters
        for key, inner in value.items():
            yield from leaves(inner, (*keys, key), f"{name}.{'_' if by_name else key}".lstrip("."))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from leaves(inner, (*keys, index), name)
    else:
        yield name, keys, value


def plausible_change(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + 1
    if value is None:
        return "0" * 64
    if value in INSTEAD:
        return INSTEAD[value]
    if re.fullmatch(r"\d{4}-.*Z", value):
        return later(value, 1)
    if re.fullmatch("[2-9TJQKA][cdhs]", value):
        return value[0] + ("c" if value[1] != "c" else "d")
    return value[:-1] + ("2" if value[-1:] == "1" else "1")


def plausible_changes(field, value):
    """A misspelled user or choice is always caught, so each of the other real ones is tried too."""
    others = {it for choices in CHOICES if isinstance(value, str) and value in choices for it in choices}
    is_derived = field.startswith(("result.", "document.", "carried."))  # any change is alike to the check
    return [*sorted(others - {value})[: 1 if is_derived else None], plausible_change(value)]


def verifies(logs):
    try:
        return all(verdict.ok for verdict in verify_logs(logs))
    except Refusal:  # a newer format: exit status 2, and not a pass
        return False


def subject(entry):
    if entry["kind"] in ("meter.proposed", "correction.proposed", "change.approved"):
        return entry["change"]
    return (
        entry.get(entry["kind"].partition(".")[0]) if entry["kind"].startswith(("round.", "shift.")) else None
    )


def survivors(log, earlier, scratch, tries, skip=()):
    """The fields that can be changed unnoticed, and all that were tried."""
    entries, keys, places = documents(log), keys_of(log), defaultdict(list)
    ends = ("round.settled", "round.voided", "shift.revealed", "change.approved")
    ended = {None} | {subject(entry) for entry in entries if entry["kind"] in ends}
    for entry in entries:
        stage = "finished" if subject(entry) in ended else "unfinished"
        for name, path, value in leaves(entry):
            places[entry["kind"], name, stage].append((entry["seq"], path, value))
    places = {field: found for field, found in places.items() if field not in skip}
    forged, survived = scratch / "forged.db", set()
    for field, found in places.items():
        chosen = found[:: -max(1, len(found) // tries)][:tries]
        changes = [
            (seq, path, it) for seq, path, value in chosen for it in plausible_changes(field[1], value)
        ]
        for seq, path, value in changes:
            target = changed = copy.deepcopy(entries[seq])
            for key in path[:-1]:
                target = target[key]
            target[path[-1]] = value
            sign_as(forged, [*entries[:seq], changed, *entries[seq + 1 :]], keys)
            if verifies([*earlier, forged]):
                survived.add(field)
                break
    return survived, set(places)


def writers_word():
    table = DOCS.read_text(encoding="utf-8").partition("## The writer's word")[2].partition("\n## ")[0]
    rows = [line.split("|")[1:3] for line in table.splitlines() if line.startswith("| `")]
    return [
        (kind, field, "unfinished" if "unfinished" in kinds else "*")
        for kinds, fields in rows
        for kind in re.findall("`(.+?)`", kinds)
        for field in re.findall("`(.+?)`", fields)
    ]


@pytest.mark.slow
def test_each_changed_field_is_caught_or_listed_as_the_writers_word(tmp_path):
    with patch("housebook.floor.shifts.secrets", SimpleNamespace(token_bytes=Random(1).randbytes)):
        chain, test_log = every_kind(tmp_path)
        (tmp_path / "banked").mkdir()
        banked = every_game(tmp_path / "banked")
    assert verifies([*chain, shutil.copyfile(test_log, tmp_path / "copy.db")]) and verifies(banked)
    survived, tried = set(), set()
    chains = chain, banked, [test_log]
    for log, earlier in [(log, logs[:index]) for logs in chains for index, log in enumerate(logs)]:
        # Of what the first logs have too, only rounds and their results differ from game to game.
        skip = {field for field in tried if not field[0].startswith("round.")} if log in banked else set()
        more_survived, more_tried = survivors(log, earlier, tmp_path, 8, skip | survived)
        survived, tried = survived | more_survived, tried | more_tried
    assert {kind for kind, _, _ in tried} == set(KINDS.values())
    assert sorted(BANKED_FIELDS - {f"{kind} {field}" for kind, field, _ in tried}) == []
    counts = [len({field[:2] for field in fields}) for fields in (tried, survived)]
    print("{} fields tried, {} of them the writer's word".format(*counts))

    def covers(listed, field):
        return all(map(fnmatchcase, field, listed))

    listed = writers_word()
    unlisted = sorted(" ".join(field) for field in survived if not any(covers(row, field) for row in listed))
    unneeded = [" ".join(row) for row in listed if not any(covers(row, field) for field in survived)]
    assert not (unlisted or unneeded), "\n".join(["Unlisted:", *unlisted, "Needlessly listed:", *unneeded])
    assert not [field for field in survived if field[1].startswith(("result.", "document.", "seed"))]


CAPPED = "max_payout: 8\nwagers: {ante: {bonus: {high_card: 1 to 3}}}"


def test_each_changed_field_of_a_banked_game_is_caught_or_listed_too(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules("main", rules_of(CAPPED, "ultimate-texas-holdem"))
        casino.approve_rules("cards", "let-it-ride")
        stakes, tables = [Stake("p1", 500, {"trips": 100}), Stake("p2", 700)], casino.floor.tables
        casino.play(3, stakes=stakes, player="always-bet")
        tables.decide("dealer", casino.start(stakes=stakes), Move(1, "raise", multiple=4))
        tables.void("manager1", "main-4", "It hung")
        tables.decide("dealer", casino.start("cards"), Move(1, "withdraw"))
        casino.finish("cards-1", "always-bet")
    survived, tried = survivors(casino.path, [], tmp_path, 2)
    fields = {field for _, field, _ in tried}
    assert {"multiple", "document.streets.otherwise", "result.seats.wagers.dropped"} <= fields
    listed = writers_word()
    ours = [field for field in survived if field[0].startswith(("round.", "rules.stored"))]
    assert [field for field in ours if not any(all(map(fnmatchcase, field, row)) for row in listed)] == []
    assert not [field for field in ours if field[1].startswith(("result.", "document.", "multiple"))]
