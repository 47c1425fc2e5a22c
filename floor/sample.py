"""The demo's casino: a week on a small floor, written by the real one into a test log."""

import secrets
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from housebook import games
from housebook.audit.log.encoding import loosely
from housebook.audit.log.entries import TESTER, Role
from housebook.audit.log.files import staged
from housebook.audit.log.reader import read
from housebook.audit.log.times import stamp_ms
from housebook.engine.errors import Refusal
from housebook.engine.round import Stake
from housebook.engine.rules import Rules
from housebook.floor import autoplay, sample_pit
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.floor.journal import system_clock
from housebook.floor.keys import PrivateFiles
from housebook.floor.locks import sole_writer
from housebook.rules.loader import Loaded, load, load_text

OPERATOR = "Demo casino"
STAFF: dict[str, Role] = {
    "admin": "admin",
    "manager1": "manager",
    "manager2": "manager",
    "auditor": "auditor",
    "dealer": "dealer",
}
VIP_RULES = """\
name: vip-room
description: High limits, with a cap
extends: caribbean-stud
seats: 3
ante: {min: 25, max: 1000}
max_payout: 50000
"""
DAYS = 7

_TABLES = {
    "main": "caribbean-exchange",
    "jackpot": "caribbean-stud-progressive",
    "showdown": "showdown-five",
    "holdem": "ultimate-texas-holdem",
    "three-card": "three-card-poker",
}
# Best play at these would have to be worked out first, and the demo should start at once.
_STRATEGIES = {"holdem": "always-bet", "three-card": "always-bet"}
_DAY_MS = timedelta(days=1) // timedelta(milliseconds=1)
_SITTINGS_A_DAY = 4
_ROUNDS_A_SITTING = 36  # over 1,000 a week at each table, which is enough for the return monitor
_PLAYERS = 12


def clear(path: Path) -> None:
    """Make way for another run. Only an earlier demo's log is ever removed, altered or not."""
    if path.exists():
        created = read(path, lambda log: loosely(b"".join(row.text for row in log.rows("seq = 0"))))
        if (created.get("mode"), created.get("operator")) != ("test", OPERATOR):
            raise Refusal(
                "file_exists", f"{path} is not the demo's own log. Choose another folder with --dir."
            )
        with sole_writer(path):
            for file in (*PrivateFiles.of(path).all, Path(f"{path}-wal"), Path(f"{path}-shm"), path):
                file.unlink(missing_ok=True)


def fill(path: Path, vip: Loaded, *, with_passwords: bool) -> dict[str, str | None]:
    """Returns each user's freshly made password."""
    clock = _Clock(system_clock() - DAYS * _DAY_MS)
    create_log(path, operator=OPERATOR, timezone="Europe/Malta", day_starts="06:00", clock=clock)
    passwords = {name: secrets.token_urlsafe(9) if with_passwords else None for name in STAFF}
    tables = {**{name: load(shipped) for name, shipped in _TABLES.items()}, "vip": vip}
    pit = load_text(sample_pit.RULES, "pit.yaml")
    with Floor(path, seed="demo", clock=clock) as floor:
        for name, role in STAFF.items():
            floor.staff.add(TESTER, name, role, passwords[name], (*tables, "pit") if role == "dealer" else ())
        for name, loaded in (tables | {"pit": pit}).items():
            proposed = floor.office.propose("manager1", loaded.rules, loaded.sources, [name], "Opening night")
            floor.office.approve("manager2", proposed.proposal.change)
        for sitting in range(DAYS * _SITTINGS_A_DAY):
            clock.now = max(clock.now, clock.began + sitting * _DAY_MS // _SITTINGS_A_DAY)
            for name, loaded in tables.items():
                stakes, player = _stakes(loaded.rules, sitting), _STRATEGIES.get(name, "basic")
                autoplay.play(floor, "dealer", name, stakes, _ROUNDS_A_SITTING, player)
            sample_pit.record_sitting(floor, "pit", pit.rules, sitting, _stakes(pit.rules, sitting))
        sample_pit.record_incidents(floor, "pit")
        _incidents(floor, clock.began + (DAYS + 1) * _DAY_MS)
    return passwords


def alter_payout(path: Path, copy: Path, round_id: str, net: int) -> None:
    """Do what an insider with a SQL prompt could: change what seat 1 won, in a copy of the log."""
    with staged(copy, replace=True) as draft:
        shutil.copyfile(path, draft)
        with closing(sqlite3.connect(draft, isolation_level=None)) as db:
            (trigger,) = db.execute(
                "SELECT sql FROM sqlite_master WHERE name = 'entries_never_change'"
            ).fetchone()
            db.execute("DROP TRIGGER entries_never_change")
            db.execute(
                "UPDATE entries SET entry = json_set(entry, '$.result.seats[0].net', ?) "
                "WHERE subject = ? AND kind = 'round.settled'",
                [net, round_id],
            )
            db.execute(trigger)


class _Clock:
    """A few seconds pass at each reading."""

    def __init__(self, began: int) -> None:
        self.began = self.now = began

    def __call__(self) -> int:
        self.now += 7_000
        return self.now


def _stakes(rules: Rules, sitting: int) -> tuple[Stake, ...]:
    side_bets = {name: offer.limits.min for name, offer in games.side_bets(rules).items()}
    return tuple(
        Stake(f"p{(sitting * 5 + seat) % _PLAYERS + 1}", rules.ante.min * 2, side_bets)
        for seat in range(2 + sitting % 2)
    )


def _incidents(floor: Floor, tomorrow_ms: int) -> None:
    """A void, a suspension, two complaints, an adjustment and a waiting proposal: no page is empty."""
    stuck = floor.tables.start("dealer", "main", [Stake("p1", 1000)]).round
    floor.tables.void("manager1", stuck, "The game server lost its connection")
    floor.office.set_status("manager1", "main", "suspended", "Until the game server is back")
    floor.office.set_status("manager2", "main", "open", "The game server is back")
    floor.complaints.open("auditor", "main-2", 1, "decision", reference="ZD-1041")
    floor.complaints.decide("auditor", "K1", "upheld", "The screen froze, so this is goodwill", "10")
    floor.office.approve("manager2", f"A{floor.state.adjustments_made}")
    floor.complaints.open("auditor", "main-3", 2, "payout", reference="ZD-1042")
    richer = load_text(f"{VIP_RULES}paytable: generous\n", "vip-room.yaml")
    floor.office.propose(
        "manager1", richer.rules, richer.sources, ["vip"], "Better odds for the season", stamp_ms(tomorrow_ms)
    )
