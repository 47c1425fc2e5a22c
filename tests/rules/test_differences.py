from itertools import product

import pytest
from msgspec.structs import replace

from housebook.engine.money import Currency
from housebook.rules.differences import differences, summary
from housebook.rules.loader import load, shipped_variants
from support.commands import one_json, run
from support.rule_files import PAYTABLE, in_place, rules_of


@pytest.mark.parametrize(
    ("extends", "lines", "expected"),
    [
        (
            "oasis",
            "ante: {max: 1000}",
            ("ante.max", "500.00", "1000.00", "The greatest Ante changes from 500.00 USD to 1000.00 USD."),
        ),
        (
            "oasis",
            "max_payout: 900",
            ("max_payout", None, "900.00", "The cap on what a Bet wins is now 900.00 USD; there was none."),
        ),
        (
            "oasis",
            "dealer_qualifies: pair",
            (
                "dealer_qualifies",
                "ace_king",
                "pair",
                "The dealer's lowest qualifying hand changes from Ace-King to a pair.",
            ),
        ),
        (
            "caribbean-exchange",
            "exchange: {fees: {5: 0}}",
            ("exchange.fees.5", 1, 0, "The fee to exchange 5 cards changes from 1 Ante to 0 Antes."),
        ),
        (
            "caribbean-exchange",
            "exchange: none",
            ("exchange.fees.5", 1, None, "The exchange of 5 cards is removed; its fee was 1 Ante."),
        ),
        (
            "oasis",
            in_place(PAYTABLE.replace("vip", "standard")),
            (
                "paytable.pays.royal_flush",
                "100 to 1",
                "200 to 1",
                "The pay for a royal flush changes from 100-to-1 to 200-to-1.",
            ),
        ),
    ],
)
def test_one_change_is_one_sentence_in_the_operators_words(extends, lines, expected):
    (change,) = differences(rules_of("", extends), rules_of(lines, extends))
    assert (change.key, change.before, change.after, change.sentence) == expected


def test_the_same_figure_in_another_currency_is_a_change():
    changes = differences(rules_of(), rules_of("currency: EUR\nante: {min: 5, max: 500}"))
    assert [change.key for change in changes] == ["currency", "ante.min", "ante.max"]
    assert changes[1].sentence == "The least Ante changes from 5.00 USD to 5.00 EUR."


def test_any_two_shipped_games_differ_by_more_than_their_names():
    games = [replace(load(name).rules, name="x", description="") for name in shipped_variants()]
    for one, other in product(games, repeat=2):
        assert bool(differences(one, other)) == (one != other)


@pytest.mark.parametrize(
    "change", [{"semantics": 2}, {"currency": Currency("USD", 3)}, {"description": "none"}]
)
def test_whatever_changes_the_hash_is_listed(change):
    assert differences(rules_of(), replace(rules_of(), **change))


def test_a_bet_that_is_removed_whole_is_one_line_and_keeps_its_values_in_json(tmp_path):
    plain = tmp_path / "plain.yaml"
    plain.write_text(
        "name: three-card-poker\nextends: three-card-poker\nwagers: {ante: {bonus: none}}\n"
        "side_bets: {pair_plus: none}\n"
    )
    said = run("rules", "diff", "three-card-poker", plain).stdout
    assert said.count("pair_plus") == 1 and "The pair_plus side bet is removed.\n" in said
    assert "The ante wager's bonus for a straight is removed; it was 1-to-1." in said
    keys = [it["key"] for it in one_json("rules", "diff", "three-card-poker", plain)["changes"]]
    assert "side_bets.pair_plus.pays.flush" in keys

    before, after = (rules_of(it, "ultimate-texas-holdem") for it in ("", "wagers: {blind: none}"))
    assert summary(before, after, differences(before, after)) == ["The blind wager is removed."]
    assert len(summary(after, before, differences(after, before))) > 6  # an approver must see each new pay
