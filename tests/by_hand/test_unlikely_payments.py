"""A `paid` that is more likely a slip of the pen than a slip of the croupier."""

import pytest

from support.by_hand import DEALER, JACKPOT, ROYAL, mispayments, pay, record, seat
from support.refusals import refused_unchanged
from support.service import Served, ok, refusal

FOLD = {"decisions": ["fold"]}


@pytest.mark.parametrize(
    ("paid", "more"),
    [
        ("500", {}),
        ("5000", {}),
        ("5000.01", {}),
        ("-300", {}),
        ("-100", FOLD),
        ("-1000", FOLD),
        ("1000", FOLD),
    ],
)
def test_it_is_refused_and_nothing_is_written(shared_casino, paid, more):
    with refused_unchanged(shared_casino, "unlikely_payment"):
        record(shared_casino, seat(paid=paid, **more))


def test_a_croupiers_mistakes_and_a_prize_are_taken_as_they_are(casino):
    for paid, more in (("410", {}), ("2010", {}), ("-30", {}), ("-50", {}), ("-30", FOLD), ("50", FOLD)):
        record(casino, seat(paid=paid, **more))
    assert len(mispayments(casino)) == 6
    won = record(casino, seat(ROYAL, side_bets=JACKPOT))["seats"][0]
    assert (
        float(won["net"]) > 100 * 31 and pay(casino, "main-7", won["net"])["seats"][0]["paid"] == won["net"]
    )


def test_one_that_did_happen_is_recorded_with_a_reason_or_confirmed(casino):
    record(casino, seat(paid="5000"), irregular="Wrong chips")
    record(casino)
    with Served(casino.floor) as served:
        table, paid = served.api("dealer"), {"seat": 1, "paid": "5000"}
        body = {"dealer": DEALER, "seats": [seat(paid="5000")]}
        assert refusal(table.post("/tables/main/recorded-rounds", json=body)) == (422, "unlikely_payment")
        assert refusal(table.post("/rounds/main-2/paid", json={"seats": [paid]})) == (422, "unlikely_payment")
        ok(table.post("/rounds/main-2/paid", json={"seats": [paid | {"confirmed": True}]}))
        assert [it[3] for it in mispayments(casino)] == ["-4950.00"] * 2
