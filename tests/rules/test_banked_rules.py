"""The description of a banked game: what is refused and where, what is inherited, and what changes."""

import random

import pytest
import yaml
from jsonschema import Draft202012Validator

from housebook.engine.rules import rules_hash
from housebook.rules import loader, schemas
from housebook.rules.differences import differences
from housebook.rules.finding import find
from support import banked, reference_data
from support.rule_files import problems_of, rules_of, variant

GAME = """\
name: own
game: banked
cards: {seat: 2, dealer: 2, board: 5}
dealer_qualifies: pair
wagers:
  ante: {stake: 1, win: 1 to 1, no_game: push}
  play: {win: {flush: 2, high_card: 1}}
streets:
  - {board: 3, wager: play, raise: [2], otherwise: check}
  - {board: 5, wager: play, raise: [1], otherwise: fold}
"""


def loaded(text):
    return loader.load_text(text, "own.yaml").rules


@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("streets:", "  extra: {win: 1}\nstreets:", 8, "no street places the wager extra"),
        ("5, wager: play", "5, wager: pley", 10, "street 2 names pley, which is no wager"),
        (
            "board: 5, wager",
            "board: 2, wager",
            10,
            "the board shrinks on street 2, from 3 cards face up to 2",
        ),
        ("board: 5}", "board: 4}", 10, "5 board cards face up, but the board has 4"),
        ("flush: 2,", "pair: 2, pair_of_twos: 3,", 7, "pair_of_twos and pair are one least hand"),
        ("flush: 2,", "ace_king: 2,", 7, "high_card and ace_king are one least hand"),
        ("flush: 2,", "flsh: 2,", 7, "Did you mean flush?"),
        ("flush: 2,", "flush: '1:2',", 7, "could be read either way round"),
        ("{flush: 2, high_card: 1}", "{}", 7, "wagers.play.win has no value"),
        ("{flush: 2, high_card: 1}", "nowhere.yaml", 7, "is not a shipped paytable"),
        ("{flush: 2, high_card: 1}", "pair-plus", 7, "for the three_card ranking"),
        ("no_game: push", "pays: push", 6, "win cannot stand beside `pays`"),
        ("no_game: push", "bonus: {flush: 1, pair: push}", 6, "bonus takes odds only"),
        ("stake: 1", "stake: 0", 6, "from 1 to 100"),
        ("stake: 1", "stake: 1.5", 6, "from 1 to 100"),
        ("  ante:", "  jackpot:", 6, "belongs to the progressive side bet"),
        ("  ante:", "  My Ante:", 6, "the name 'My Ante' must be"),
        ("game: banked", "game: bankd", 2, "Did you mean banked?"),
        ("seat: 2, dealer: 2", "seat: 3, dealer: 3", 3, "3 for a seat with a board of 5 cannot be dealt"),
        ("dealer: 2", "dealer: 1", 3, "cards.dealer must be 0, or as many as a seat"),
        ("qualifies: pair", "qualifies: pair_of_fors", 4, "Did you mean pair_of_fours?"),
        ("qualifies: pair", "qualifies: pair\ndeck: {jokers: 1}", 5, "one deck, with no wild cards"),
        ("qualifies: pair", "qualifies: pair\ntimeout: {action: fold}", 5, "action must be `otherwise`"),
        ("qualifies: pair", "qualifies: pair\nbet_multiple: 2", 5, "belongs to caribbean games"),
        ("[2]", "[2, 2]", 9, "each given once"),
        ("[2]", "2", 9, "a list of multiples"),
        ("[2]", "[]", 9, "streets.1.raise has no value"),
        ("[2]", str(list(range(1, 17))), 8, "than the limit of 16"),
        (", otherwise: check", "", 9, "street 1 has no `otherwise`"),
        ("otherwise: check", "otherwise: ride", 9, "must be check or fold"),
        ("3, wager: play", "3, wager: ante", 9, "raises on ante, which has a `stake`"),
        ("wager: play, raise: [2], otherwise: check", "withdraw: play", 9, "has not been placed by then"),
        ("wager: play, raise: [2], otherwise: check", "withdraw: ante, raise: [2]", 9, "takes no `raise`"),
    ],
)
def test_one_slip_is_one_problem_at_its_line(old, new, line, says):
    ((at, message),) = problems_of(GAME.replace(old, new))
    assert (at, says in message) == (line, True), message


def test_every_problem_is_reported_at_once():
    text = GAME.replace("dealer: 2", "dealer: 0").replace("5, wager: play", "1, wager: pley")
    text = text.replace("streets:", "  extra: {pays: {pair: 1, one_pair: 2}}\nstreets:")
    found = problems_of(text)
    for line, says in [
        (4, "the dealer holds no cards"),
        (6, "wagers.ante.win is a pay against the dealer"),
        (6, "wagers.ante.no_game is a pay against the dealer"),
        (7, "wagers.play.win is a pay against the dealer"),
        (8, "no street places the wager extra"),
        (8, "given twice"),
        (11, "names pley"),
        (11, "the board shrinks"),
    ]:
        assert any(at == line and says in message for at, message in found), says
    assert len(found) == 8


def test_a_hand_that_three_cards_cannot_make_is_refused():
    text = variant("dealer_qualifies: two_pair\nwagers:\n  play: {win: {full_house: 2}}", "three-card-poker")
    assert [(line, "no hand in the three_card" in said) for line, said in problems_of(text)] == [
        (3, True),
        (5, True),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        "min_payout: 5",
        "player_qualifies: pair",
        "wagers: {ante: {tip: 1}}",
        "side_bets: {jackpot: {rebate: 5%}}",
    ],
)
def test_an_unknown_key_is_not_corrected_to_one_that_means_something_else(lines):
    (message,) = [said for _, said in problems_of(variant(lines, "casino-holdem")) if "unknown key" in said]
    assert "Did you mean" not in message


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("flush: 2,", "Full House: '2:1', Flush: 3 for 1, pair_of_jacks: evens,"),
        ("win: 1 to 1", "win: {ace_king: 1}"),
        ("no_game: push", "no_game: PUSH"),
        ("qualifies: pair", "qualifies: Pair of 2s"),
        ("  ante: {stake: 1, win: 1 to 1, no_game: push}\n", ""),
    ],
)
def test_two_ways_of_writing_one_game_have_one_hash(old, new):
    text = GAME.replace(old, new) if new else GAME.replace(old, "").replace("streets:", f"{old}streets:")
    assert rules_hash(loaded(text)) == rules_hash(loaded(GAME))


def test_ace_king_is_the_dealers_least_hand_but_any_high_card_in_a_paytable():
    rules = loaded(GAME.replace("qualifies: pair", "qualifies: Ace-King").replace("high_card", "ace_king"))
    assert (rules.dealer_qualifies, rules.wagers["play"].win["high_card"]) == ("ace_king", (1, 1))


def test_a_paytable_and_the_streets_are_replaced_whole_and_none_removes():
    rules = rules_of(
        "wagers: {ante: {no_game: none}, blind: {win: {flush: 2}}}\n"
        "streets: [{wager: play, raise: [1], otherwise: fold}]\nside_bets: {trips: none}",
        "ultimate-texas-holdem",
    )
    assert rules.wagers["blind"].win == {"flush": (2, 1), "high_card": "push"}
    assert (rules.wagers["ante"].no_game, rules.wagers["ante"].stake) == (None, 1)
    assert (len(rules.streets), rules.side_bets.others) == (1, {})
    assert list(rules_of("wagers: {blind: none}", "ultimate-texas-holdem").wagers) == ["ante", "play"]
    assert problems_of(variant("wagers: {blnd: none}", "ultimate-texas-holdem")) == [
        (3, "there is no wager called blnd to remove")
    ]


def test_a_paytable_file_is_found_beside_its_variant_and_blamed_at_its_own_line(tmp_path):
    (table := tmp_path / "pays.yaml").write_text("name: p\nodds: stake_first\npays:\n  pair_of_tens: '1:3'\n")
    (path := tmp_path / "own.yaml").write_text(GAME.replace("{flush: 2, high_card: 1}", "pays.yaml"))
    assert loader.load(str(path)).rules.wagers["play"].win == {"pair_of_tens": (3, 1), "high_card": "push"}
    assert loader.validate(str(table)).ok
    table.write_text("name: p\npays:\n  flush: 2\n  pair: lots\n")
    assert [(problem.file, problem.line) for problem in loader.validate(str(path)).problems] == [
        (str(table), 4)
    ]


def test_what_can_be_played_but_may_not_be_meant_is_a_warning():
    text = GAME.replace("otherwise: check", "otherwise: fold").replace(
        "dealer_qualifies: pair", "max_payout: 900"
    )
    warnings = loader.load_text(text.replace("flush: 2", "flush: 1 to 2"), "own.yaml").warnings
    assert [(warning.line, warning.message[:33]) for warning in sorted(warnings)] == [
        (4, "the cap (max_payout) of 900.00 US"),
        (6, "wagers.ante.no_game never applies"),
        (7, "in wagers.play.win, the lower han"),
        (10, "no seat ever decides on street 2:"),
    ]


def test_a_diff_names_every_category_whose_pay_changes():
    after = (
        GAME.replace("flush: 2,", "four_of_a_kind: 2,")
        .replace("[2]", "[2, 3]")
        .replace("win: 1 to 1", "win: 2")
    )
    assert [(one.key, one.sentence) for one in differences(loaded(GAME), loaded(after))] == [
        (
            "wagers.ante.win",
            "The ante wager's pay for winning with every hand changes from 1-to-1 to 2-to-1.",
        ),
        (
            "wagers.play.win.full_house",
            "The play wager's pay for winning with a full house changes from 2-to-1 to 1-to-1.",
        ),
        (
            "wagers.play.win.flush",
            "The play wager's pay for winning with a flush changes from 2-to-1 to 1-to-1.",
        ),
        ("streets.1.raise", "The list of raises on street 1 changes from 2 Antes to 2, 3 Antes."),
    ]


def test_a_change_to_any_part_of_a_description_shows_in_the_diff():
    for seed in range(30):
        chance = random.Random(seed)
        first = banked.describe(chance)
        other = banked.describe(chance, [(first["ranking"], first["cards"]["seat"], first["cards"]["board"])])
        for key in ("wagers", "streets", "dealer_qualifies", "max_payout"):
            text = yaml.safe_dump(first | {key: other.get(key, "none")})
            if after := loader.validate_text(text, "x.yaml").rules:
                before = banked.rules_from(first)
                assert bool(differences(before, after)) == (rules_hash(before) != rules_hash(after))


def test_the_published_schema_takes_valid_descriptions_and_no_misspelt_key():
    is_valid = Draft202012Validator(schemas.schema("variant")).is_valid
    shipped = [yaml.safe_load(find(name, "variant").content) for name in banked.SHIPPED]
    copies = [yaml.safe_load(loader.copy_as("copy", name)) for name in banked.SHIPPED]
    assert all(map(is_valid, [*shipped, *copies, *(banked.describe(random.Random(n)) for n in range(30))]))
    for old, new in (("no_game", "nogame"), ("flush", "flsh"), ("otherwise: fold", "otherwise: ride")):
        assert not is_valid(yaml.safe_load(GAME.replace(old, new)))


@pytest.mark.parametrize("name", banked.SHIPPED)
def test_a_shipped_game_is_the_reference_description_but_for_its_words(name):
    changes = differences(
        loader.load(str(reference_data.path(f"games/{name}.yaml"))).rules, loader.load(name).rules
    )
    assert [one.key for one in changes if one.key != "description" and ".label." not in one.key] == []


def test_another_games_keys_are_neither_listed_nor_suggested():
    for key in ("colour", "exchang"):
        ((_, message),) = problems_of(f"{GAME}{key}: 1\n")
        assert "streets" in message and "exchange" not in message and "bet_multiple" not in message


def test_a_shipped_paytable_that_does_not_fit_is_blamed_where_it_is_named():
    text = "name: x\ngame: banked\ncards: {seat: 3}\nranking: three_card\nwagers:\n  a:\n    stake: 1\n"
    assert {line for line, _ in problems_of(f"{text}    pays: standard\n")} == {8}


def test_an_inherited_paytable_that_no_longer_fits_is_blamed_on_the_ranking():
    found = problems_of(variant("ranking: five_card\ncards: {board: 2}\nside_bets: none", "three-card-poker"))
    assert [line for line, _ in found] == [3]
