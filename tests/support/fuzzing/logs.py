"""Entries of every kind and game, alone and in a signed log."""

import json
import re
from collections import defaultdict
from functools import cache
from random import Random

from click.testing import CliRunner

from housebook.audit.controls import apply
from housebook.audit.controls.state import State
from housebook.audit.disputes.replay import replay_entries
from housebook.audit.feed.chain import Chain
from housebook.audit.log import encoding
from housebook.audit.log.entries import RoundStarted
from housebook.cli.main import main
from housebook.engine.errors import Refusal
from support.casino import Casino
from support.every_game import every_game
from support.every_kind import every_kind
from support.forgery import documents, sign_as, spelled
from support.fuzzing.base import KEYS, Target, fresh, repeatable, saved, scratch, sure
from support.fuzzing.mutations import Mutator
from support.layouts import born_in_layout_one

READERS = [
    *("replay {round}", "replay {round} --json", "rounds find", "rounds find --json"),
    *("dispute statement {round} --seat 1 -o {out}", "dispute statement {round} --seat 2 -o {out}"),
    *("dispute export {round} -o {out}", "comply --profile {own}", "rules show --table {table}", "user list"),
    *("change list", "table list", "table history {table}", "table history {table} --json", "token list"),
    *("report changes", "report events", "report voids", "report jackpots -o {out}.xlsx"),
    *("report surveillance", "report complaints", "complaint list", "complaint show K2", "meter list"),
    "change show {adjustment}",
]
CHECKS = ("approved_rules", "jackpot", "open_rounds", "voids", "shift_restarts")  # which need no analysis


def check_entries(data):
    """A signed log can hold any well-formed entry, in any order."""
    state, rounds = State(), defaultdict(list)
    for text in data.split(b"\n"):
        try:
            entry = encoding.decode(text)
        except Refusal:
            assert encoding.decode_all([text]) is None
            encoding.is_newer(text)
            continue
        assert sure(encoding.encode, entry) == text and encoding.decode_all([text]) == [entry]
        sure(apply, state, entry, lambda *_: None)
        rounds[getattr(entry, "round", None)].append(entry)
    for started, *later in rounds.values():
        if isinstance(started, RoundStarted) and started.rules in state.rules:
            sure(replay_entries, state.rules[started.rules], started, later)


def check_log(data, readers=None):
    """The same entries in a signed file, read by `verify`, by the feed and by a few of the other commands."""
    log, chance = saved("log.db", b""), Random(data)
    sign_as(log, data.decode(errors="replace").encode().split(b"\n"), KEYS)
    checks = {check: {"clause": "Fuzzed", "mark": "own"} for check in CHECKS}
    names = re.findall(rb'"kind":"round.settled"[^\n]*?"round":"([a-z]+-[0-9]+)"', data) or [b"main-1"]
    round_id = chance.choice(names).decode()
    places = {"round": round_id, "table": round_id.partition("-")[0], "out": scratch() / "out"}
    places["adjustment"] = f"A{chance.randint(1, 7)}"
    places["own"] = saved("own.yaml", json.dumps({"name": "own", "checks": checks}).encode())

    def status(command):
        words = [word.format(**places) for word in command.split()] + ["--db", str(log)]
        result = CliRunner().invoke(main, words, env={"HOUSEBOOK_LOG_LEVEL": "debug"}, catch_exceptions=False)
        assert "A fault in Housebook" not in result.stderr, f"{command}: {_unescaped(result.stderr)}"
        return result.exit_code

    is_sound = status("verify") == 0
    for command in readers or chance.sample(READERS, 4):
        assert status(command) != 1 or not (is_sound and "{round}" in command), f"only {command} finds fault"
    try:
        Chain(log, (KEYS.origin,)).page(None, 1000)
    except Refusal as refusal:
        assert not is_sound, f"only the feed finds fault: {refusal}"


def _unescaped(logged):
    return logged.replace("\\n", "\n").replace('\\"', '"')


@cache
def logs():
    """The first of each chain has most: see `every_kind` and `every_game`."""
    with repeatable(1):
        kinds, test_log = every_kind(fresh("kinds"), more_rounds=3)
        return {"kinds": kinds, "games": every_game(fresh("games")), "others": [test_log, _upgraded()]}


def _upgraded():
    with born_in_layout_one():
        casino = Casino(fresh("upgraded"))
    with casino:
        casino.approve_rules()
        casino.play()
        casino.floor.upgrade("admin")
    return casino.path


def entries_under_our_key(log):
    first, *rest = documents(log)
    return [first | {"origin": KEYS.origin, "verifier_key": str(KEYS.signer().verifier)}, *rest]


@cache
def log_seeds():
    return [
        b"\n".join(map(spelled, entries_under_our_key(log))) for chain in logs().values() for log in chain
    ]


def entry_texts():
    return [text for seed in log_seeds() for text in seed.split(b"\n")]


ENTRIES = Target(check_entries, log_seeds, Mutator.lines)
LOG = Target(check_log, log_seeds, Mutator.log)
