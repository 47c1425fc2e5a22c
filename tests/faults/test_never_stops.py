"""50 tables play through kills, a live rollover and a restore, and a wallet's books match the report."""

import shutil
from collections import Counter
from decimal import Decimal
from itertools import cycle

import pytest

from housebook.audit.verification.verify import verify_logs
from housebook.floor.journal import system_clock
from housebook.rules.loader import load, shipped_variants
from support.busy_floor import BusyFloor, GameServer, HandDealtTable, Wallet
from support.by_hand import by_hand
from support.casino import Casino, signed_in
from support.commands import one_json
from support.rule_files import rules_of
from support.service import ServerProcess, ok
from support.wallets import drain, wallet_token

TABLES = [f"t{number}" for number in range(50)]
DEALT_BY_HAND = 5
# The report works out each game's return.
QUICK_TO_ANALYSE = ("caribbean-stud-progressive", "showdown-five", "three-card-poker", "let-it-ride")


def totals(items):
    sums = Counter()
    for item in items:
        sums[item["currency"]] += Decimal(item["amount"])
    return {currency: total for currency, total in sums.items() if total}


def opened(folder, names):
    """Returns the floor, and tokens by user."""
    variants = [rules for name in names if not (rules := load(name).rules).by_hand]
    tables = list(map(GameServer, TABLES[:-DEALT_BY_HAND], cycle(variants)))
    # They share their jackpot with the seeded tables of that game.
    tables += [HandDealtTable(it, by_hand("caribbean-stud-progressive")) for it in TABLES[-DEALT_BY_HAND:]]
    assert len({rules.game for rules in variants}) >= 3
    with Casino(folder, clock=system_clock) as casino:
        for table in tables:
            casino.approve_rules(table.table, table.rules)
        casino.approve_rules("slow", rules_of("timeout: none"))  # its round is open in every backup
        users = ("admin", "manager1", "auditor", "dealer")
        tokens = {user: casino.floor.staff.create_token("admin", user)[1] for user in users}
        wallet = Wallet(folder / "wallet.sqlite", wallet_token(casino))
    return BusyFloor(casino.path, tables, tokens["dealer"], wallet, seed=1), tokens


@pytest.mark.parametrize(
    ("games", "kills", "rounds"),
    [(QUICK_TO_ANALYSE, 1, 1), pytest.param(shipped_variants(), 8, 5, marks=pytest.mark.slow)],
)
def test_the_wallets_total_is_the_house_win_and_adjustments_apart_from_the_gap(
    tmp_path, games, kills, rounds
):
    floor, tokens = opened(tmp_path, games)
    first, second, third = floor.path, tmp_path / "casino.2.db", tmp_path / "restored.db"

    def post(server, user, path, **body):
        return ok(server.client(tokens[user], "/api/v1").post(path, json=body))

    def adjust(server, round, **which):
        made = post(
            server,
            "auditor",
            f"/rounds/{round}/adjustments",
            seat=1,
            amount="1.25",
            reason="Goodwill",
            **which,
        )
        post(server, "manager1", f"/changes/{made['id']}/approve")

    for _ in range(kills):
        with floor.until_killed() as server:
            floor.play(rounds)
            adjust(server, round=next(f"{it.table}-1" for it in floor.tables if it.rounds))
    with floor.until_killed() as server:
        rolled = post(server, "admin", "/rollovers", wait=120)
        adjust(
            server, round=next(f"{it.table}-1" for it in floor.tables if it.rounds), origin=rolled["follows"]
        )
        post(server, "dealer", "/tables/slow/rounds", seats=[{"player": "p1", "ante": "5"}])
        floor.play(rounds)
    for _ in range(kills):
        with floor.until_killed() as server:
            backup = tmp_path / "backups" / post(server, "admin", "/backups")["name"]
            floor.play(rounds)
            floor.wallet.catch_up(server.url)

    for file in tmp_path.glob("casino.2.db*"):
        file.unlink()
    shutil.copy(backup, second)
    as_admin, env = signed_in("admin")
    restored = one_json("rollover", "--db", second, "--to", third, *as_admin, env=env)
    for table in floor.tables:  # what a game server does on a restore: it forgets its open round
        table.view = table.unanswered = None
    for _ in range(kills):
        with floor.until_killed():
            floor.play(rounds)
    with ServerProcess(first) as server:
        dealer = server.client(tokens["dealer"], "/api/v1")
        for table in floor.tables:
            while table.view or table.unanswered:
                table.step(dealer)
        balances = floor.wallet.catch_up(server.url)
        feed, _ = drain(server.client(tokens["auditor"], "/api/v1"), limit=1000)

    assert all(verdict.ok for verdict in verify_logs([first, second, third]))
    held, logged = floor.wallet.movements(), {item["id"] for item in feed if item["kind"] != "gap"}
    (gap,) = [item for item in held if item["kind"] == "gap"]
    moved = [item for item in held if item is not gap]
    assert [item for item in moved if item["id"] in logged] == [item for item in feed if item["id"] in logged]
    in_chips = [it for it in moved if it["round"].rpartition("-")[0] in TABLES[-DEALT_BY_HAND:]]
    assert in_chips == [it for it in moved if it["recorded"]]
    assert len({it["origin"] for it in in_chips}) == 3
    assert totals(balances) == totals(it for it in moved if not it["recorded"])
    assert floor.wallet.kills >= 4 * kills
    assert {item["kind"] for item in moved} == {"stake", "payout", "refund", "adjustment"}

    lost = [item for item in moved if item["id"] not in logged]
    assert lost and all(item["origin"] == rolled["origin"] and item["time"] >= gap["since"] for item in lost)
    never_ended = [(it["origin"], it["round"]) for it in gap["left_open"]]
    assert never_ended and never_ended == [(rolled["origin"], name) for name in restored["left_open"]]
    outside_the_gap = [
        it for it in moved if it["id"] in logged and (it["origin"], it["round"]) not in never_ended
    ]
    reported = [
        {"currency": row["currency"], "amount": -Decimal(row["adjusted_house_win"])}
        for log in (first, second, third)
        for row in one_json("report", "performance", "--db", log)["sections"]["summary"]["rows"]
    ]
    assert totals(outside_the_gap) == totals(reported) != {}
