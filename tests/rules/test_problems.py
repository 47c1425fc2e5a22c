import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from housebook.engine.money import winnings
from housebook.games.rounds import faults
from housebook.rules import schemas
from housebook.rules.loader import InvalidRules, as_yaml, load, load_text, validate, validate_text
from housebook.settings.schema import walk
from support.rule_files import PAYTABLE, in_place, problems_of, variant

PROGRESSIVE = "caribbean-stud-progressive"


def test_every_problem_is_reported_at_once_in_each_file(write):
    write("vip.yaml", PAYTABLE.replace("  flush", "  flsh").replace("2 to 1", "two"))
    lines = """paytable: vip.yaml
seats: 5
bet_multipel: 3
ante: {min: 50, max: 10}
max_payout: lots
timeout: {action: flod}"""
    with pytest.raises(InvalidRules) as invalid:
        load(write("room.yaml", variant(lines, "caribbean-exchange")))
    expected = [
        ("room.yaml:4", "need 55 cards"),
        ("room.yaml:5", "Did you mean bet_multiple?"),
        ("room.yaml:6", "is above its max"),
        ("room.yaml:7", "'lots' is not an amount"),
        ("room.yaml:8", "Did you mean fold?"),
        ("vip.yaml:7", "Did you mean flush?"),
        ("vip.yaml:10", "cannot be read as odds"),
    ]
    for line, (place, words) in zip(invalid.value.message.splitlines(), expected, strict=True):
        assert line.startswith(f"{place}: ")
        assert words in line


@pytest.mark.parametrize(
    ("extends", "lines", "cause"),
    [
        ("oasis", "ante: {min: 0}", "above zero"),
        ("oasis", "ante: {min: -10}", "above zero"),
        ("oasis", "ante: {min: 5.0001}", "more decimals than USD"),
        ("oasis", "ante: {min: 1.000}", "could mean 1 or 1000"),
        ("oasis", "ante: {min: $5}", "not an amount"),
        ("oasis", "ante: {min: 5, max: 1,000}", "with no comma"),
        ("oasis", "ante: {min:5}", "space after the colon"),
        ("oasis", "ante: {min: 600}", "above its max"),
        ("oasis", "ante: 5", "keys and values (min, max)"),
        ("oasis", "min: 5", "it belongs in ante"),
        ("oasis", "sеats: 2", "U+0435"),
        ("oasis", "seats: 2.5", "whole number from 1 to 7"),
        ("oasis", "seats: 0x4", "whole number from 1 to 7"),
        ("oasis", "seats: 8", "whole number from 1 to 7"),
        ("oasis", "max_payout:", "has no value"),
        ("oasis", "max_payout: 0", "above zero, or none"),
        ("oasis", "name: again", "twice, first on line 1"),
        ("oasis", "format: 2", "newer than this version"),
        ("oasis", "currency: USX", "not a known currency"),
        ("oasis", "exchange: no", "or none"),
        ("oasis", "exchange: {fees: {5: 1, 05: 2}}", "twice"),
        ("oasis", "exchange: {fees: {6: 1}}", "1, 2, 3, 4, 5"),
        ("oasis", "exchange: {fees: {1: 1}}", "forces_bet names 5 cards"),
        ("oasis", "exchange: {forces_bet: [1,000]}", "from 1 to 5"),
        ("oasis", "deck: {wild_ranks: [1]}", "a rank from 2"),
        ("oasis", "deck: {wild_ranks: 2}", "a list"),
        ("oasis", "deck: {jokers: 1}", "no pay for five_of_a_kind"),
        ("oasis", "timeout: {action: call}", "must be `fold` or `bet`"),
        ("oasis", "paytable: standrad", "Did you mean standard?"),
        ("oasis", "cards: 7", "belongs to showdown"),
        ("oasis", "game: showdown", "extends a caribbean game"),
        ("caribbean-stud", "exchange: {fees: {5: 1}}", "the deck can run out"),
        ("caribbean-stud", "exchange: {forces_bet: [5]}", "exchange.fees is missing"),
        ("showdown-five", "seats: 1", "from 2 to 7"),
        ("showdown-five", "paytable: standard", "belongs to caribbean"),
        (PROGRESSIVE, "side_bets: {jackpot: {contribution: 0.7}}", "with its sign"),
        (PROGRESSIVE, "side_bets: {jackpot: {contribution: 101%}}", "0% to 100%"),
        (PROGRESSIVE, "side_bets: {jackpot: {prizes: {royal_flush: 150%}}}", "more than 100%"),
        (PROGRESSIVE, "side_bets: {jackpot: {reset: 400}}", "more than the meter's reset"),
        (PROGRESSIVE, "side_bets: {jackpot: {prizes: {full_house: none}}}", "no pay for full_house"),
    ],
)
def test_one_slip_gives_one_problem_at_the_line_that_made_it(extends, lines, cause):
    (problem,) = validate_text(variant(lines, extends), "test.yaml").problems
    assert (problem.file, problem.line) == ("test.yaml", 3)
    assert cause in problem.message


def test_a_missing_parent_does_not_hide_the_files_other_problems():
    assert [line for line, _ in problems_of(variant("ante: {min: five}\nseat: 2", "oases"))] == [2, 3, 4]


def test_a_missing_hand_is_reported_in_the_paytables_file_beside_a_bad_one(write):
    write("vip.yaml", PAYTABLE.replace("  flush: 5 to 1\n", "").replace("7 to 1", "seven"))
    missing, bad = validate(write("room.yaml", variant("paytable: vip.yaml"))).problems
    assert (str(missing), bad.line) == ("vip.yaml:2: the paytable has no pay for flush", 6)


def test_a_variant_must_say_its_game():
    ((_, message),) = problems_of("name: x\nseats: 2")
    assert "which game" in message


def test_a_hand_written_two_ways_is_given_twice():
    assert problems_of(PAYTABLE + "  Ace & King: 2") == [
        (13, "pays.high_card is given twice, first on line 12")
    ]


def test_a_paytable_alone_needs_every_hand_from_a_pair_up():
    assert problems_of(PAYTABLE.replace("  flush: 5 to 1\n", "")) == [
        (2, "the paytable has no pay for flush")
    ]


def test_only_a_game_in_which_ace_king_can_win_needs_its_pay():
    table = PAYTABLE.replace("  high_card: 1 to 1\n", "")
    assert "dealer_qualifies: pair" in validate_text(table, "x").warnings[0].message
    assert problems_of(variant(in_place(table))) == [(5, "the paytable has no pay for high_card")]
    assert problems_of(variant(in_place(table) + "dealer_qualifies: pair")) == []


def test_a_paytable_is_not_taken_for_a_variant(write):
    with pytest.raises(InvalidRules, match="this is a paytable"):
        load(write("vip.yaml", PAYTABLE))


def test_a_lower_hand_that_pays_more_loads_with_a_warning(write):
    write("vip.yaml", PAYTABLE.replace("flush: 5 to", "flush: 8 to"))
    (warning,) = load(write("room.yaml", variant("paytable: vip.yaml"))).warnings
    assert (warning.file, warning.line) == ("vip.yaml", 7)
    assert warning.message.endswith("flush pays more than full_house")
    assert validate("vip.yaml").warnings[0].line == 7


def test_side_bets_out_of_order_are_warned_of():
    for extends, lines in [
        ("caribbean-stud-5plus1", "side_bets: {five_plus_one: {pays: {full_house: 12}}}"),
        (PROGRESSIVE, "side_bets: {jackpot: {prizes: {full_house: 20}}}\nmax_payout: none"),
    ]:
        (warning,) = validate_text(variant(lines, extends), "test.yaml").warnings
        assert (warning.file, warning.line) == ("test.yaml", 3)
        assert warning.message.endswith("flush pays more than full_house")


@pytest.mark.parametrize(("odds", "cap", "first"), [("100", "5000", "25.01"), ("200 to 3", "1000", "7.51")])
def test_the_warning_names_the_first_ante_at_which_the_cap_bites(odds, cap, first):
    loaded = load_text(variant(f"max_payout: {cap}\n" + in_place(PAYTABLE.replace("200 to 1", odds))), "x")
    assert f"from an Ante of {first}" in loaded.warnings[0].message
    rules = loaded.rules
    ante, royal = rules.currency.units(first), rules.paytable.pays["royal_flush"]
    assert winnings(2 * (ante - 1), royal)[0] <= rules.max_payout < winnings(2 * ante, royal)[0]


def test_a_cap_out_of_reach_gets_no_warning_and_a_low_one_bites_everywhere():
    assert load_text(variant("max_payout: 100000"), "x").warnings == ()
    assert "at every Ante" in load_text(variant("max_payout: 999"), "x").warnings[0].message


KEYS = [keys for keys, _ in walk(schemas.schema("variant"))]
WORDS = [
    "",
    "none",
    "5%",
    "1:2",
    "x",
    "oasis",
    "joker",
    "showdown",
    "JPY",
    "T",
    0,
    1,
    5,
    -1,
    2.5,
    10**20,
    True,
    None,
]
VALUES = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["min", "pays", "flush", 5]), inner, max_size=2)
    ),
    max_leaves=3,
)
STARTS = [as_yaml(load(PROGRESSIVE).rules), variant("", "caribbean-stud-5plus1"), "name: x\ngame: showdown"]


@settings(max_examples=200)
@given(st.sampled_from(STARTS), st.lists(st.tuples(st.sampled_from(KEYS), VALUES), min_size=1, max_size=2))
def test_any_value_at_any_key_gives_problems_or_playable_rules(start, edits):
    document = yaml.safe_load(start)
    for keys, value in edits:
        part = document
        for key in keys[:-1]:
            part[key] = dict(part[key]) if isinstance(part.get(key), dict) else {}
            part = part[key]
        part[keys[-1]] = value
    result = validate_text(yaml.safe_dump(document), "x")
    if result.ok:
        assert faults(result.rules) == []
        assert load_text(as_yaml(result.rules), "x").rules == result.rules
    else:
        assert result.rules is None
