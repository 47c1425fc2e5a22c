from collections import Counter

import pytest
from msgspec.structs import replace

from housebook import games
from housebook.floor.store import Store
from housebook.rules.loader import shipped_variants
from support.simulator import simulate

QUICK = range(30)
FAULTS = (
    "failed commits",
    "retries",
    "restarts",
    "timeouts",
    "voids",
    "clock jumps",
    "rollovers",
    "jackpot prizes",
)


def test_through_every_fault_the_money_balances_nothing_is_lost_and_the_log_verifies():
    seen = sum(map(simulate, QUICK), Counter())
    assert [what for what in (*FAULTS, *shipped_variants()) if not seen[what]] == []


def test_a_seed_repeats_its_history():
    assert simulate(3) == simulate(3) != simulate(4)


def forgets_request_ids(monkeypatch):
    monkeypatch.setattr(Store, "seq_of_request", lambda *_: None)


def acknowledges_before_committing(monkeypatch):
    commit = Store.commit
    monkeypatch.setattr(
        Store, "commit", lambda store, state: None if store.size % 7 == 0 else commit(store, state)
    )


def leaks_from_the_meter(monkeypatch):
    """Replay has the same fault, so only the simulator's own books can see it."""
    settle = games.settle

    def leaking(*args, **more):
        result = settle(*args, **more)
        move = result.meter
        return (
            replace(result, meter=replace(move, after=replace(move.after, millionths=0))) if move else result
        )

    monkeypatch.setattr(games, "settle", leaking)


@pytest.mark.parametrize("plant", [forgets_request_ids, acknowledges_before_committing, leaks_from_the_meter])
def test_a_planted_fault_is_found_and_names_its_seed(monkeypatch, plant):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=r"seed \d+"):
        for seed in QUICK:
            simulate(seed)
