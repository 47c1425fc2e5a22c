from pathlib import Path

import pytest

from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.engine.rules import Limits, Prize, Timeout, rules_hash
from housebook.games.caribbean.rules import Exchange
from housebook.rules.loader import (
    MAX_EXTENDS,
    InvalidRules,
    as_yaml,
    load,
    load_text,
    shipped_paytables,
    shipped_variants,
    validate,
    validate_text,
)
from support.rule_files import PAYTABLE, in_place, problems_of, rules_of, variant


def test_fifteen_variants_are_shipped_each_under_its_own_name():
    assert [load(name).rules.name for name in shipped_variants()] == [
        "caribbean-exchange",
        "caribbean-joker",
        "caribbean-stud",
        "caribbean-stud-5plus1",
        "caribbean-stud-progressive",
        "casino-holdem",
        "let-it-ride",
        "mississippi-stud",
        "oasis",
        "showdown-five",
        "showdown-jokers",
        "showdown-seven",
        "showdown-two-decks",
        "three-card-poker",
        "ultimate-texas-holdem",
    ]


@pytest.mark.parametrize("name", shipped_paytables())
def test_a_shipped_paytable_has_no_problem_or_warning(name):
    result = validate(name)
    assert (result.kind, result.problems, result.warnings) == ("paytable", (), ())
    assert f"\nname: {name}\n" in result.sources[0][1]


def test_the_shipped_variants_are_the_games_described():
    stud, oasis = load("caribbean-stud").rules, load("oasis").rules
    plus, progressive = load("caribbean-stud-5plus1").rules, load("caribbean-stud-progressive").rules
    assert (stud.seats, stud.ante, stud.exchange, stud.max_payout) == (7, Limits(500, 50_000), None, None)
    assert [won for won, _ in stud.paytable.pays.values()] == [100, 50, 20, 7, 5, 4, 3, 2, 1, 1]
    assert [won for won, _ in plus.paytable.pays.values()] == [100, 50, 25, 10, 7, 5, 3, 2, 1, 1]
    assert [won for won, _ in plus.side_bets.five_plus_one.pays.values()] == [1000, 200, 100, 20, 15, 10, 7]
    assert (oasis.seats, oasis.exchange) == (4, Exchange({"1": 1, "2": 2, "3": 3, "4": 2, "5": 1}, (5,)))
    assert (progressive.ante, progressive.max_payout) == (Limits(500, 10_000), 500_000)
    assert progressive.side_bets.jackpot.prizes["straight_flush"] == Prize(share_millionths=100_000)


def test_a_name_and_a_game_are_enough():
    bare = load_text("name: test\ngame: caribbean", "test.yaml").rules
    assert bare == rules_of()
    assert load_text("name: test\ngame: showdown", "test.yaml").rules == rules_of("", "showdown-five")


def test_seats_default_to_as_many_as_the_deck_can_serve():
    assert load_text("name: x\ngame: caribbean\nexchange: {fees: {5: 1}}", "x").rules.seats == 4


def test_name_and_description_are_not_inherited():
    assert rules_of().description == ""
    assert problems_of("extends: oasis") == [(1, "name is missing")]


def test_mappings_merge_key_by_key():
    assert rules_of("ante: {min: 19.99}").ante == Limits(1999, 50_000)
    assert rules_of("timeout: {action: bet}").timeout == Timeout(60, "bet")
    jackpot = rules_of(
        "side_bets: {jackpot: {prizes: {flush: 75}}}", "caribbean-stud-progressive"
    ).side_bets.jackpot
    assert (jackpot.prizes["flush"], jackpot.prizes["full_house"]) == (Prize(7500), Prize(10_000))


def test_zero_none_and_an_empty_list_override():
    assert len(rules_of("deck: {jokers: 0}", "caribbean-joker").deck.cards) == 52
    assert rules_of("exchange: {forces_bet: []}", "oasis").exchange.forces_bet == ()
    assert rules_of("exchange: none", "oasis").exchange is None
    assert rules_of("timeout: none").timeout is None
    assert (
        rules_of("max_payout: none\nside_bets: none\nante: {max: 500}", "caribbean-stud-progressive")
        == rules_of()
    )
    bets = rules_of("side_bets: {five_plus_one: {pays: {trips: none}}}", "caribbean-stud-5plus1").side_bets
    assert list(bets.five_plus_one.pays)[-1] == "straight"


def test_fees_and_the_paytable_are_replaced_whole():
    assert rules_of("exchange: {fees: {5: 0}}", "oasis").exchange == Exchange({"5": 0}, (5,))
    assert len(problems_of(variant("paytable: {pays: {flush: 6}}"))) == 9


def test_a_new_currency_needs_every_amount_restated():
    ((line, message),) = problems_of(variant("currency: JPY\nante: {min: 500}", "caribbean-stud-progressive"))
    assert line == 3
    assert message.endswith(
        ": ante.max, max_payout, side_bets.jackpot.stake, side_bets.jackpot.reset, "
        "side_bets.jackpot.prizes.four_of_a_kind, side_bets.jackpot.prizes.full_house, "
        "side_bets.jackpot.prizes.flush"
    )


def test_an_amount_that_came_from_a_default_must_be_restated_too(write):
    write("base.yaml", "name: base\ngame: showdown")
    (problem,) = validate(write("yen.yaml", variant("currency: JPY", "base.yaml"))).problems
    assert problem.message.endswith("ante.min, ante.max")


@pytest.mark.parametrize(("code", "decimals"), [("JPY", 0), ("EUR", 2), ("KWD", 3)])
def test_the_currency_sets_the_decimals(code, decimals):
    rules = rules_of(f"currency: {code}\nante: {{min: 5, max: 9}}")
    assert (rules.currency, rules.ante.min) == (Currency(code, decimals), 5 * 10**decimals)


def test_paths_are_relative_to_the_file_that_names_them(write):
    write("house/vip.yaml", PAYTABLE)
    write("house/base.yaml", variant("paytable: vip.yaml"))
    loaded = load(str(Path(write("room/a.yaml", variant("", "../house/base.yaml"))).absolute()))
    assert loaded.rules.paytable.pays["royal_flush"] == (200, 1)
    assert [name for name, _ in loaded.sources] == ["a.yaml", "base.yaml", "vip.yaml", "caribbean-stud"]
    assert loaded.sources[2][1] == PAYTABLE


def test_a_shipped_name_wins_unless_it_is_written_as_a_path(write):
    write("oasis", variant())
    write("oasis.yaml", variant())
    assert [load(spec).rules.name for spec in ("oasis", "./oasis", "oasis.yaml")] == ["oasis", "test", "test"]


@pytest.mark.parametrize(
    ("spec", "hint"), [("Oasis", "mean oasis?"), ("mine", "mean mine.yaml?"), ("", "rules list")]
)
def test_rules_that_do_not_exist_are_refused_with_a_hint(write, spec, hint):
    write("mine.yaml", variant())
    with pytest.raises(Refusal) as refusal:
        load(spec)
    assert refusal.value.code == "rules_not_found"
    assert hint in refusal.value.message


def test_rules_sent_as_text_never_read_a_file(write):
    write("base.yaml", variant())
    write("vip.yaml", PAYTABLE)
    for text in (
        variant("", "base.yaml"),
        variant("", Path("base.yaml").absolute()),
        variant("paytable: vip.yaml"),
    ):
        (problem,) = validate_text(text, "base.yaml").problems
        assert "cannot name a file" in problem.message


def test_a_circle_of_extends_is_named(write):
    write("b.yaml", variant("", "./a.yaml"))
    with pytest.raises(InvalidRules, match=r"b\.yaml:2: .* circle: a\.yaml -> b\.yaml -> a\.yaml"):
        load(write("a.yaml", variant("", "b.yaml")))


def test_a_chain_of_extends_has_a_limit(write):
    write("0.yaml", "name: base\ngame: showdown")
    for number in range(1, 200):
        write(f"{number}.yaml", variant("", f"{number - 1}.yaml"))
    assert validate(f"{MAX_EXTENDS}.yaml").ok
    for number in (MAX_EXTENDS + 1, 199):
        (problem,) = validate(f"{number}.yaml").problems
        assert f"limit of {MAX_EXTENDS}" in problem.message


AWKWARD = [
    variant("description: 'no: #1 \"yes\"'\ndeck: {wild_ranks: [A, 2, 10]}\npaytable: joker\ntimeout: none"),
    variant('description: "two\\nlines \\u2028 \\e Ставка"\ncurrency: KWD\nante: {min: 0.005, max: 5}'),
    variant(in_place(PAYTABLE.replace("vip", "none").replace("high_card: 1 to 1", "high_card: 1 to 2"))),
    variant("side_bets: {jackpot: {contribution: 0.0001%, meter: no}}", "caribbean-stud-progressive"),
]


@pytest.mark.parametrize("text", [variant("", name) for name in shipped_variants()] + AWKWARD)
def test_rules_written_out_load_to_the_same_hash_from_one_file(text):
    rules = load_text(text, "test.yaml").rules
    again = load_text(as_yaml(rules), "again.yaml")
    assert (rules_hash(again.rules), len(again.sources)) == (rules_hash(rules), 1)
