"""Side bets of the operator's own, and the jackpot's further terms, in a rule file."""

import pickle

import jsonschema
import pytest
import yaml
from msgspec.structs import replace

from housebook.audit.log.versions import version_of
from housebook.engine.rules import CardCounts, Prize, rules_hash
from housebook.engine.side_bets import offers
from housebook.rules import loader, schemas
from housebook.rules.differences import differences
from support.rule_files import problems_of, rules_of, variant

PROGRESSIVE = "caribbean-stud-progressive"
OWN = """\
side_bets:
  first_three:
    label: {en: First Three, de: Erste Drei}
    stake: {min: 1, max: 25}
    cards: {seat: 3}
    ranking: three_card
    on_fold: lost
    pays: {straight_flush: 40, three_of_a_kind: 30, straight: 6, flush: 3, pair_of_tens: 1, pair: push}
  jackpot:
    cards: {seat: 5, upcard: 1}
    reserve: 10%
    prizes: {full_house: 120 for 1}
    envy: {royal_flush: 1000, straight_flush: 50.50}"""


def bet(terms, name="extra"):
    return f"side_bets: {{{name}: {{stake: {{min: 1, max: 5}}, {terms}}}}}"


def test_every_term_is_read_and_written_back_to_the_same_hash():
    rules = rules_of(OWN, PROGRESSIVE)
    jackpot, own = rules.side_bets.jackpot, rules.side_bets.others["first_three"]
    assert (own.cards, own.on_fold, own.pays["pair"]) == (CardCounts(seat=3), "lost", "push")
    assert (jackpot.reserve_millionths, jackpot.envy["straight_flush"]) == (100_000, 5050)
    assert jackpot.prizes["full_house"] == Prize(amount=12_000, for_one=120)
    text = loader.as_yaml(rules)
    assert rules_hash(loader.load_text(text, "copy.yaml").rules) == rules_hash(rules)
    assert rules_hash(pickle.loads(pickle.dumps(rules))) == rules_hash(rules)
    for written in (text, variant(OWN, PROGRESSIVE)):
        jsonschema.validate(yaml.safe_load(written), schemas.schema("variant"))


@pytest.mark.parametrize(
    ("extends", "lines", "version"),
    [
        (
            PROGRESSIVE,
            "side_bets: {jackpot: {cards: {seat: 5}, ranking: five_card, reserve: 0%, envy: none}}",
            1,
        ),
        ("caribbean-stud-5plus1", "side_bets: {five_plus_one: {cards: {seat: 5, upcard: 1}}}", 1),
        ("caribbean-stud-5plus1", "side_bets: {five_plus_one: {on_fold: lost}}", 2),
        (PROGRESSIVE, "side_bets: {jackpot: {reserve: 1%}}", 2),
        (PROGRESSIVE, "side_bets: {jackpot: {envy: {flush: 1}}}", 2),
        (PROGRESSIVE, "side_bets: {jackpot: {prizes: {flush: 50 for 1}}}", 2),
        ("caribbean-stud", bet("cards: {seat: 5}, pays: {pair: 1}"), 2),
    ],
)
def test_only_a_new_term_changes_the_hash_and_the_format(extends, lines, version):
    rules, plain = rules_of(lines, extends), rules_of("", extends)
    assert version_of(rules) == version
    assert (rules_hash(rules) != rules_hash(plain)) == bool(differences(plain, rules)) == (version == 2)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (bet("pays: {pair: 1}"), "cards is missing"),
        (bet("cards: {seat: 5}"), "pays is missing"),
        (bet("cards: {seat: 3}, pays: {pair: 1}"), "add `ranking: three_card`"),
        (bet("cards: {seat: 5}, ranking: three_card, pays: {pair: 1}"), "add `ranking: five_card`"),
        (bet("cards: {seat: 5, dealer: 3}, pays: {pair: 1}"), "counts 8 cards"),
        (bet("cards: {seat: 2, board: 3}, pays: {pair: 1}"), "board is 3, but this game deals none"),
        (bet("cards: {dealer: 5, upcard: 1}, pays: {pair: 1}"), "the upcard twice"),
        (bet("cards: {seat: 3}, ranking: three_card, pays: {full_house: 9}"), "no hand in the three_card"),
        (bet("cards: {seat: 5}, pays: {pair: push}"), "pays no hand"),
        (bet("cards: {seat: 5}, pays: {pair: 1, pair_of_twos: 2}"), "given twice"),
        (bet("cards: {seat: 5}, pays: {pair: 1}, on_fold: keeps"), "stands or lost"),
        (bet("cards: {seat: 5}, pays: {pair: 1}", "bet"), "the name of a wager"),
        (bet("cards: {seat: 5}, pays: {pair: 1}", "main"), "another meaning"),
        (bet("cards: {seat: 5}, pays: {pair: 1}", "Lucky 7"), "a-z or 0-9"),
        (bet("cards: {seat: 5}, pays: {royal_flush: 9}", "five_plus_one"), "give the bet another name"),
        ("side_bets: {jakpot: none}", "no side bet called jakpot to remove. It inherits jackpot"),
        ("side_bets: {jackpot: {reserve: 31%}}", "more than the whole stake"),
        ("side_bets: {jackpot: {reserve: 0.1}}", "with its sign"),
        ("side_bets: {jackpot: {prizes: {flush: 50 to 1}}}", "such as 300 for 1"),
        ("side_bets: {jackpot: {prizes: {flush: 0 for 1}}}", "above zero"),
        ("side_bets: {jackpot: {prizes: {flush: 10001 for 1}}}", "more than the meter's reset"),
        ("side_bets: {jackpot: {envy: {flush: 5%}}}", "is not an amount"),
        ("side_bets: {jackpot: {envy: {flush: 0}}}", "above zero"),
        ("side_bets: {jackpot: {on_fold: lost}}", "unknown key 'on_fold'"),
    ],
)
def test_one_slip_gives_one_problem_at_its_line(lines, cause):
    ((line, message),) = problems_of(variant(lines, PROGRESSIVE))
    assert line == 3
    assert cause in message


def test_three_cards_are_not_ranked_with_wild_cards():
    lines = bet("cards: {seat: 3}, ranking: three_card, pays: {pair: 1}")
    assert "one deck, with no wild cards" in problems_of(variant(lines, "caribbean-joker"))[0][1]


def test_extends_replaces_a_paytable_whole_and_none_removes_a_bet(tmp_path):
    (tmp_path / "parent.yaml").write_text(variant(OWN, PROGRESSIVE))
    (tmp_path / "pays.yaml").write_text("name: thin\nranking: three_card\npays: {flush: 4}\n")

    def child(lines):
        (tmp_path / "child.yaml").write_text(variant(lines, "parent.yaml"))
        return loader.validate(str(tmp_path / "child.yaml"))

    for pays in ("{flush: 4}", "pays.yaml", "{flush: 4, pair: lost}"):
        others = child(f"side_bets: {{first_three: {{pays: {pays}}}}}").rules.side_bets.others
        assert others["first_three"].pays == {"flush": (4, 1)}
    assert child("side_bets: {first_three: none}").rules.side_bets.others == {}
    (problem,) = child("currency: EUR").problems
    assert "first_three.stake.max" in problem.message
    assert "envy.royal_flush" in problem.message
    assert "full_house" not in problem.message  # a multiple is in no currency


def test_rules_that_are_made_from_others_have_their_own_offers():
    bets = rules_of(OWN, PROGRESSIVE).side_bets
    assert list(offers(bets)) == ["first_three", "jackpot"]
    assert list(offers(replace(bets, jackpot=None))) == ["first_three"]


def test_the_diff_words_each_new_term():
    said = [change.sentence for change in differences(rules_of("", PROGRESSIVE), rules_of(OWN, PROGRESSIVE))]
    assert "The jackpot prize for a full house changes from 100.00 USD to 120 for 1." in said
    assert "The envy for a royal flush is now 1000.00 USD; there was none." in said
    assert not [sentence for sentence in said if sentence.startswith("The setting")]


def test_a_reserve_that_is_never_paid_is_warned_of():
    lines = "max_payout: none\nside_bets: {jackpot: {reserve: 5%, prizes: {royal_flush: 50%}}}"
    (warning,) = loader.validate_text(variant(lines, PROGRESSIVE), "test.yaml").warnings
    assert "never pay out the reserve" in warning.message
