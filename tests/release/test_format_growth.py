"""The format grows without harm. Each case is today's source, edited as a later version would be."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from housebook.audit.log.layouts import layout_scripts, newest_layout
from housebook.audit.log.versions import RELEASED_FORMAT, knows_format, schemas
from housebook.floor.floor import Floor
from housebook.rules.loader import shipped_variants
from support import other_versions
from support.casino import played
from support.commands import one_json, run
from support.forgery import codes, documents, forging, tamper
from support.refusals import refused
from support.witness import Witness, cosign, policy_file

RELEASED = Path(__file__).parents[1] / "released" / "1.0"
TOY = Path(__file__).parents[1] / "games" / "test_toy_game.py"
PLAY = ("play", "--db", "new.db", "--rules", "caribbean-stud", "--rounds", 3, "--seed", "s")

NEXT = newest_layout() + 1
NEXT_LAYOUT = (
    f"audit/log/layouts/{NEXT}.sql",
    "",
    layout_scripts()[NEXT - 1].replace("AS actor,", "AS actor, 1 AS added,")
    + "CREATE TABLE notes (note TEXT);",
)
NEWEST_FORMAT = RELEASED_FORMAT + knows_format(RELEASED_FORMAT + 1)
# What a release does, so that whatever comes after it gets the next number.
FREEZE = (
    (f"audit/log/formats/{NEWEST_FORMAT}.schema.json", "", json.dumps(schemas())),
    ("audit/log/versions.py", f"RELEASED_FORMAT = {RELEASED_FORMAT}", f"RELEASED_FORMAT = {NEWEST_FORMAT}"),
)
# The edits, a further command, and the kinds of entry that then need a higher `v`.
ROUND = {"round.started", "round.decided", "round.settled"}
GROWTH = {
    "field": (
        [
            (
                "audit/log/entries/rounds.py",
                '    client_seed: str = ""\n',
                '    client_seed: str = ""\n    box: int = 0\n',
            ),
            ("floor/dealing.py", "seats=stakes,", "seats=stakes, box=len(round_id),"),
        ],
        (),
        {"round.started"},
    ),
    "role": (
        [("audit/log/entries/base.py", '"auditor", "dealer"', '"auditor", "dealer", "porter"')],
        ("user", "add", "door", "--role", "porter", "--no-password", "--db", "new.db"),
        {"user.added"},
    ),
    "action": (
        [
            (
                "games/caribbean/play.py",
                'actions = ("bet", "fold",',
                'actions = ("surrender", "bet", "fold",',
            ),
            ("games/caribbean/play.py", 'return ("bet", "fold")', 'return ("bet", "fold", "surrender")'),
            (
                "games/caribbean/basic_strategy.py",
                "games.options(rules, play)\n",
                'games.options(rules, play)\n        return Move(seat, "surrender")\n',
            ),
        ],
        (),
        {"round.decided"},
    ),
    "rule key": (
        [
            (
                "games/caribbean/rules.py",
                "    side_bets: SideBets\n",
                "    side_bets: SideBets\n    burn: int = 0\n",
            ),
            (
                "games/caribbean/rule_format.py",
                "paytable=builder.paytable(),",
                "paytable=builder.paytable(), burn=1,",
            ),
        ],
        ("rollover", "--db", "new.db", "--to", "next.db"),
        {"rules.stored", *ROUND, "log.carried"},
    ),
    "semantics": (
        [
            (
                "games/caribbean/play.py",
                "    settles_hands = True\n",
                "    settles_hands = True\n    semantics = 2\n",
            )
        ],
        ("rollover", "--db", "new.db", "--to", "next.db"),
        {"rules.stored", *ROUND, "log.carried"},
    ),
    "layout": ([NEXT_LAYOUT], (), {"log.upgraded"}),
}


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    return other_versions.released(tmp_path_factory.mktemp("release"))


def is_refused_as_newer(version, *arguments):
    status, reply = version.run(*arguments)
    return (status, reply.get("error", {}).get("code")) == (2, "newer_format")


def newer_kinds(*logs, beyond=1):
    with_rows = [sqlite3.connect(f"file:{log}?immutable=1", uri=True) for log in logs]
    entries = [json.loads(text) for db in with_rows for (text,) in db.execute("SELECT entry FROM entries")]
    for db in with_rows:
        db.close()
    return {entry["kind"] for entry in entries if entry["v"] > beyond}


@pytest.mark.parametrize("growth", GROWTH)
def test_no_earlier_version_calls_a_later_ones_log_damaged(growth, first_release, tmp_path):
    edits, then, kinds = GROWTH[growth]
    later = other_versions.later(tmp_path / "site", *FREEZE, *edits)
    for command in filter(None, (PLAY, then)):
        later.must(*command, cwd=tmp_path)
    logs = sorted(tmp_path.glob("*.db"))
    assert newer_kinds(*logs, beyond=NEWEST_FORMAT) == kinds
    for log in logs:
        assert later.must("verify", "--db", log)["ok"]
        assert is_refused_as_newer(first_release, "verify", "--db", log)
        assert (
            json.loads(run("verify", "--db", log, "--json", status=2).stderr)["error"]["code"]
            == "newer_format"
        )
    assert later.must("verify", "--db", RELEASED / "casino.db")["ok"]


def test_the_next_format_is_ours_only_if_the_published_schema_has_grown():
    root = Path(__file__).parents[2]
    frozen = (root / f"audit/log/formats/{RELEASED_FORMAT}.schema.json").read_bytes()
    if (root / "docs/reference/entries.schema.json").read_bytes() == frozen:
        assert not knows_format(RELEASED_FORMAT + 1), "this msgspec describes the types in another way"
    assert knows_format(RELEASED_FORMAT) and not knows_format(RELEASED_FORMAT + 2)


def test_nor_the_log_or_dispute_file_of_a_new_game(first_release, tmp_path):
    (tmp_path / "toy.yaml").write_text("name: toy\ngame: toy\n")
    today = other_versions.Version(tmp_path)
    for command in (
        "play --db toy.db --rules toy.yaml --rounds 3",
        "dispute export --db toy.db main-1 -o round.json",
    ):
        assert today.python(TOY, *command.split(), cwd=tmp_path).returncode == 0
    assert newer_kinds(tmp_path / "toy.db") - {"log.upgraded", "release.started"} == {"rules.stored", *ROUND}
    for version in (first_release, today):
        assert is_refused_as_newer(version, "verify", "--db", tmp_path / "toy.db")
        assert is_refused_as_newer(version, "dispute", "check", tmp_path / "round.json")


def test_a_new_field_without_its_higher_v_would_be_called_damage(first_release, tmp_path):
    unversioned = ("audit/log/schema_growth.py", '"return later"', '"return 1"')
    first_layout = ("floor/new_log.py", "contents.layout or newest_layout()", "1")
    edits = (*GROWTH["field"][0], unversioned, first_layout)
    other_versions.later(tmp_path / "site", *edits).must(*PLAY, cwd=tmp_path)
    assert first_release.run("verify", "--db", tmp_path / "new.db")[0] == 1


def test_a_released_log_plays_on_in_its_layout_until_it_is_upgraded(first_release, tmp_path):
    later = other_versions.later(tmp_path / "site", NEXT_LAYOUT)
    log = tmp_path / "new.db"
    first_release.must(*PLAY, cwd=tmp_path)
    later.must(*PLAY, cwd=tmp_path)
    assert first_release.must("verify", "--db", log)["rounds"] == 6
    before = documents(log)

    assert later.must("upgrade", "--db", log) == {"log": str(log), "layout": NEXT, "upgraded": True}
    assert not later.must("upgrade", "--db", log)["upgraded"]
    later.must(*PLAY, cwd=tmp_path)
    assert later.must("verify", "--db", log)["rounds"] == 9
    assert is_refused_as_newer(first_release, "verify", "--db", log)
    with closing(sqlite3.connect(log)) as db:
        assert db.execute("SELECT sum(added) FROM decisions").fetchone() == (9,)
        assert [json.loads(text) for (text,) in db.execute("SELECT entry FROM entries")][
            : len(before)
        ] == before

    shutil.copy(log, copy := tmp_path / "copy.db")
    tamper(copy, "PRAGMA user_version = 1")
    assert {finding["code"] for finding in later.run("verify", "--db", copy)[1]["findings"]} == {
        "schema_changed"
    }


def test_what_needs_a_newer_layout_names_the_command(tmp_path):
    with (
        Floor(played(tmp_path / "a.db", rounds=1)) as floor,
        refused("upgrade_needed", "`housebook upgrade`"),
    ):
        floor.journal.require_layout(NEXT, "A feature")
    assert one_json("upgrade", "--db", tmp_path / "a.db")["upgraded"] is False


def test_a_v_that_is_too_low_is_a_finding(tmp_path):
    with forging(log := played(tmp_path / "a.db", rounds=1)) as entries:
        next(entry for entry in entries if entry["kind"] == "round.decided")["action"] = "surrender"
    assert "wrong_version" in codes(log)


PLAY_ALL = """
import sys
from housebook.cli.main import main
for name in sys.argv[2:]:
    side_bets = {"5plus1": ["--side-bet", "five_plus_one=5"], "progressive": ["--side-bet", "jackpot=1"]}
    more = side_bets.get(name.rpartition("-")[2], [])
    for player in ("basic", "always-bet"):
        main(["play", "--db", sys.argv[1], "--table", name, "--rules", name, "--rounds", "150",
              "--seats", "3", "--seed", player, "--strategy", player, *more], standalone_mode=False)
"""


def test_the_same_seed_and_decisions_give_the_first_releases_round_entries(first_release, tmp_path):
    names = [name for name in shipped_variants() if (RELEASED / "rules" / f"from-{name}.yaml").exists()]
    rounds = []
    for version, log in ((first_release, "then.db"), (other_versions.Version(tmp_path), "now.db")):
        done = version.python("-c", PLAY_ALL, tmp_path / log, *names)
        assert done.returncode == 0, done.stderr
        with closing(sqlite3.connect(tmp_path / log)) as db:
            query = (
                "SELECT json_remove(entry, '$.seq', '$.prev', "
                "'$.time') FROM entries WHERE kind LIKE 'round.%'"
            )
            rounds.append(db.execute(query).fetchall())
    assert len(names) == 10 and len(rounds[0]) > 10_000
    assert rounds[0] == rounds[1]
    assert one_json("verify", "--db", tmp_path / "then.db")["ok"]


def test_a_released_log_is_witnessed_as_it_stands_and_the_release_still_reads_it(first_release, tmp_path):
    first_release.must(*PLAY, cwd=tmp_path)
    log, file = tmp_path / "new.db", tmp_path / "round.json"
    before = log.read_bytes()
    with Witness("w", log) as witness:
        cosign(log, policy := policy_file(tmp_path, witness))
    assert log.read_bytes() == before
    run("verify", "--db", log, "--policy", policy, "--max-lag", 0)
    run("dispute", "export", "--db", log, "main-2", "-o", file)
    run("dispute", "check", file, "--policy", policy)
    first_release.must("dispute", "check", file)
