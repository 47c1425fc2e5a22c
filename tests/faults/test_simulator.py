import shutil
from collections import Counter

import pytest
from msgspec.structs import replace

from housebook import games
from housebook.audit.controls import meter_changes
from housebook.floor.continued_logs import ContinuedLogs
from housebook.floor.new_log import NewLog
from housebook.floor.store import Store
from housebook.games.table import GAMES
from housebook.rules.loader import shipped_variants
from support.simulator import OWN_RULES, simulate

QUICK = range(30)
ENOUGH = range(200)  # for what happens in only a few histories
FAULTS = (
    "failed commits",
    "retries",
    "restarts",
    "timeouts",
    "voids",
    "clock jumps",
    "rollovers",
    "restores",
    "backup: failed",
    "backup: killed",
    "rollover: failed",
    "rollover: killed",
    *(f"{what}: untroubled" for what in ("backup", "rollover", "live rollover")),
    "live rollover: failed",
    "live rollover: killed",
    "live rollovers undone",
    "live rollovers finished after a fault",
    "jackpot prizes",
    *(f"meter changes: {action}" for action in ("open", "correct", "move")),
    "envy prizes",
    "reserves released",
    *(f"{fault} in {game}" for fault in ("timeouts", "voids", "restarts") for game in GAMES),
)


def test_through_every_fault_the_money_balances_nothing_is_lost_and_the_log_verifies():
    seen = sum(map(simulate, QUICK), Counter())
    for seed in ENOUGH[len(QUICK) :]:
        if not (
            unseen := [
                what for what in (*FAULTS, *shipped_variants(), *OWN_RULES, "made-up") if not seen[what]
            ]
        ):
            break
        seen += simulate(seed)
    assert unseen == []


def test_a_seed_repeats_its_history():
    assert simulate(3) == simulate(3) != simulate(4)


def forgets_request_ids(monkeypatch):
    monkeypatch.setattr(Store, "seq_of_request", lambda *_: None)


def forgets_request_ids_at_a_live_rollover(monkeypatch):
    monkeypatch.setattr(ContinuedLogs, "entry_of", lambda *_: None)


def acknowledges_before_committing(monkeypatch):
    commit = Store.commit
    monkeypatch.setattr(
        Store, "commit", lambda store, state: None if store.size % 7 == 0 else commit(store, state)
    )


def leaking(monkeypatch, **lost):
    """Replay has the same fault, so only the simulator's own books can see it."""
    settle = games.settle

    def leak(*args, **more):
        result = settle(*args, **more)
        move = result.meter
        return replace(result, meter=replace(move, after=replace(move.after, **lost))) if move else result

    monkeypatch.setattr(games, "settle", leak)


def leaks_from_the_meter(monkeypatch):
    leaking(monkeypatch, millionths=0)


def leaks_from_the_reserve(monkeypatch):
    leaking(monkeypatch, reserve_millionths=0)


def moves_a_meter_without_its_fractions(monkeypatch):
    add = meter_changes._sum
    monkeypatch.setattr(meter_changes, "_sum", lambda *meters: replace(add(*meters), millionths=0))


def never_clears_a_failed_rollover_away(monkeypatch):
    monkeypatch.setattr(NewLog, "discard", lambda _: None)


def backs_up_without_the_wal(monkeypatch):
    monkeypatch.setattr("housebook.floor.backup.verified_copy", lambda path, to, _: shutil.copy(path, to))


@pytest.mark.parametrize(
    "plant",
    [
        forgets_request_ids,
        forgets_request_ids_at_a_live_rollover,
        acknowledges_before_committing,
        leaks_from_the_meter,
        leaks_from_the_reserve,
        moves_a_meter_without_its_fractions,
        never_clears_a_failed_rollover_away,
        backs_up_without_the_wal,
    ],
)
def test_a_planted_fault_is_found_and_names_its_seed(monkeypatch, plant):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=r"seed \d+"):
        for seed in ENOUGH:
            simulate(seed)
