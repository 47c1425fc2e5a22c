"""A rule file as a form: nothing is lost either way, and the figures beside each pay are right."""

import random
import re
import threading
from fractions import Fraction

import pytest
import yaml

from housebook.analysis import background
from housebook.engine.rules import rules_hash
from housebook.games.returns import house_edge, study
from housebook.rules import schemas
from housebook.rules.finding import find
from housebook.rules.form.figures import line_figures
from housebook.rules.form.filling import MAX_FORM_FIELDS, fill
from housebook.rules.loader import as_yaml, load, load_text, shipped_variants
from housebook.settings.yaml_edit import read_data, with_data
from support import banked

FILE = "rules.yaml"


def shipped(name):
    return find(name, "variant").content.decode()


def sent(form):
    """What a browser sends for a form that was not touched."""
    boxes = [it for it in form.walk() if it.kind in ("text", "choice", "ticks")]
    return {it.name: ["", *it.ticked] if it.kind == "ticks" else [it.value] for it in boxes}


def edited(text, pressed=None, **typed):
    """`ante__min` stands for the field of `ante.min`."""
    values = {f"rule.{name.replace('__', '.')}": [value] for name, value in typed.items()}
    return fill(text, FILE, sent(fill(text, FILE, {}).form) | values, pressed or {})


def marks(filled):
    return {it.name.removeprefix("rule."): " ".join(it.problems) for it in filled.form.walk() if it.problems}


def made_up(seed):
    return yaml.safe_dump(
        banked.describe(random.Random(seed)), sort_keys=False, default_flow_style=[None, False][seed % 2]
    )


TURNED = """name: turned
extends: caribbean-stud-5plus1
side_bets:
  five_plus_one:
    odds: stake_first
    pays: {Royal Flush: "1:2000", trips: none}
"""
TEXTS = {name: shipped(name) for name in shipped_variants()} | {
    f"made-up-{it}": made_up(it) for it in range(4)
}


@pytest.mark.parametrize("text", [*TEXTS.values(), TURNED], ids=[*TEXTS, "turned"])
def test_rules_go_to_the_form_and_back_with_the_same_hash(text):
    shown = fill(text, FILE, {})
    assert fill(text, FILE, sent(shown.form)).text == text and shown.checked.ok
    # A form that was not touched writes nothing, so here every field is spoilt and then typed again.
    typed = sent(shown.form)
    boxes = [it.name for it in shown.form.walk() if it.kind == "text" and it.value]
    spoilt = fill(text, FILE, typed | {name: ["?"] for name in boxes})
    assert not spoilt.checked.ok
    assert {name: sent(spoilt.form)[name] for name in boxes} == {name: ["?"] for name in boxes}
    back = fill(spoilt.text, FILE, typed)
    assert back.checked.ok and rules_hash(back.checked.rules) == rules_hash(shown.checked.rules)
    assert all(line[line.index("#") :] in back.text for line in text.splitlines() if "#" in line)


def test_an_edit_changes_its_own_line_and_keeps_extends_comments_and_unknown_keys():
    text = shipped("caribbean-stud-progressive") + "colour: green  # not a key\n"
    filled = edited(text, side_bets__jackpot__stake="2,50")
    assert filled.text == text.replace("stake: 1 ", "stake: 2.50 ")
    assert ["unknown key 'colour'" in it.message for it in filled.unplaced] == [True]


@pytest.mark.parametrize(
    "text",
    [
        "a: &x {n: 1}  # one\nb: *x  # two\n",
        "a: &x\n  n: 1  # one\nb:\n  <<: *x  # two\n",
        "{a: {n: 1},  # one\n b: {n: 1}}  # two",
        "\ufeffa:\r\n  n: >  # one\r\n    1\r\nb: {n: 1}  # two",
    ],
)
def test_one_value_changes_and_no_other_however_the_text_is_written(text):
    for key in "ab":
        wanted = read_data(text) | {key: {"n": "#2: x", "m": ["1"]}}
        changed = with_data(text, wanted)
        assert read_data(changed) == wanted and "# two" in changed and "# one" in changed


@pytest.mark.parametrize(
    ("typed", "odds"),
    [
        ("3:2", (3, 2)),
        ("3 to 2", (3, 2)),
        (" 3/2 ", (3, 2)),
        ("1,5", (3, 2)),
        ("1 000 TO 1", (1000, 1)),
        ("Evens", (1, 1)),
    ],
)
def test_odds_are_read_as_people_type_them(typed, odds):
    rules = edited(shipped("caribbean-stud"), paytable__pays__flush=typed).checked.rules
    assert rules.paytable.pays["flush"] == odds and rules.paytable.name != "standard"


@pytest.mark.parametrize(
    ("typed", "cents"),
    [
        ("1,000", 100_000),
        ("12,50", 1250),
        ("1.000,50", 100_050),
        ("1,000.50", 100_050),
        ("1'000 usd", 100_000),
    ],
)
def test_amounts_are_read_as_people_type_them(typed, cents):
    assert edited(shipped("showdown-five"), ante__max=typed).checked.rules.ante.max == cents


@pytest.mark.parametrize(
    ("typed", "at", "said"),
    [
        ({"ante__max": "1.000"}, "ante.max", "“1.000” could mean 1000 or 1."),
        ({"ante__max": "1,000", "currency": "KWD"}, "ante.max", "could mean 1000 or 1."),
        ({"ante__max": "1,00,0"}, "ante.max", "is not an amount"),
        ({"ante__min": ""}, "ante.min", "This needs a value."),
        ({"ante__min": "900"}, "ante.min", "The least, 900.00, is above the greatest, 500.00."),
        ({"paytable__pays__flush": "1,500 to 1"}, "paytable.pays.flush", "could mean 1500 or 1.5."),
        ({"paytable__pays__flush": "1:5"}, "paytable.pays.flush", "either way round. Write 5 to 1."),
        ({"paytable__pays__flush": ""}, "paytable.pays.flush", "no pay for flush"),
        ({"deck__jokers": "1"}, "paytable.pays.five_of_a_kind", "no pay for five of a kind"),
        ({"seats": "eight"}, "seats", "This must be a whole number from 1 to 7, not “eight”."),
    ],
)
def test_a_wrong_value_is_marked_at_its_field(typed, at, said):
    found = marks(edited(shipped("caribbean-stud"), **typed))
    assert list(found) == [at] and said in found[at]


def test_what_is_inherited_can_be_emptied_removed_and_priced_in_another_currency():
    text = "name: ours\nextends: caribbean-stud-progressive\n"
    rules = edited(text, max_payout="", side_bets__jackpot__prizes__flush="", currency="JPY").checked.rules
    assert rules.max_payout is None and "flush" not in rules.side_bets.jackpot.prizes
    assert (rules.ante.max, rules.side_bets.jackpot.prizes["full_house"].amount) == (100, 100)
    rules = edited(text, {"remove:rule.side_bets.jackpot": "", "remove:rule.timeout": ""}).checked.rules
    assert (rules.side_bets.jackpot, rules.timeout) == (None, None)
    assert edited(text, {"add:rule.exchange": ""}, seats="4").checked.rules.exchange.fees == {"5": 1}


def test_a_side_bet_is_written_and_a_jackpot_added_in_a_banked_game():
    text = shipped("let-it-ride")
    offers = next(
        it.options for it in fill(text, FILE, {}, offers=True).form.walk() if it.keys == ("side_bets",)
    )
    assert {"jackpot", "pair_plus"} <= set(offers) and not {"five_plus_one", "trips"} & set(offers)
    text = edited(text, {"write:rule.side_bets": "Größe 3!", "add:rule.side_bets": "jackpot"}).text
    text = edited(text, {"add:rule.side_bets.groe_3.pays": "pair_of_jacks"}).text
    bet = {
        "stake__min": "1",
        "stake__max": "5",
        "cards__seat": "3",
        "ranking": "three_card",
        "pays__pair_of_jacks": "4:1",
    }
    typed = {f"side_bets__groe_3__{key}": value for key, value in bet.items()}
    filled = edited(text, **typed, side_bets__jackpot__cards__seat="3", side_bets__jackpot__cards__board="2")
    written = read_data(as_yaml(filled.checked.rules))["side_bets"]
    assert (
        written["groe_3"]["label"] == {"en": "Größe 3!"}
        and written["groe_3"]["pays"]["pair_of_jacks"] == "4 to 1"
    )
    assert written["jackpot"]["cards"] == {"seat": "3", "board": "2"}


def test_what_a_new_side_bet_lacks_is_said_with_its_name():
    filled = fill(shipped("caribbean-stud"), FILE, {}, {"write:rule.side_bets": "Lucky Pair"})
    said = {it.full_label: it.problems for it in filled.form.walk() if it.problems}
    assert said["Lucky Pair pays"] == ["Fill in at least one line."]
    assert "Cards of Lucky Pair" in said and all("Lucky Pair" in label for label in said)


def test_a_name_in_another_language_keeps_the_inherited_english_one():
    typed = {"rule.side_bets.pair_plus.label.uk": ["Пара плюс"]}
    rules = fill("name: own\nextends: three-card-poker\n", FILE, typed).checked.rules
    assert "Pair Plus" in repr(rules.side_bets) and "Пара плюс" in repr(rules.side_bets)


def test_a_hint_speaks_of_no_other_game():
    hints = " ".join(it.hint for it in fill(shipped("three-card-poker"), FILE, {}).form.walk())
    assert "real cards" in hints and not re.search("(?i)caribbean|showdown|variant", hints)


def test_every_game_with_side_bets_is_offered_a_jackpot():
    for name in ("oasis", "three-card-poker", "mississippi-stud"):
        assert "jackpot" in next(
            it.options
            for it in fill(shipped(name), FILE, {}, offers=True).form.walk()
            if it.keys == ("side_bets",)
        )


def test_a_new_key_of_the_schema_is_a_new_field(monkeypatch):
    part = {
        "description": "Which cloth.",
        "type": "string",
        "enum": ["green", "deep_red"],
        "default": "green",
    }
    monkeypatch.setitem(schemas.schema("variant", "showdown")["properties"], "table_cloth", part)
    filled = edited(shipped("showdown-five"), table_cloth="deep_red")
    box = next(it for it in filled.form.children if it.label == "Table cloth")
    assert (box.options[box.value], box.hint) == (
        "Deep red",
        "Which cloth.",
    ) and "table_cloth: deep_red" in filled.text


def test_rules_with_too_many_lines_for_a_form_stay_text():
    bets = "".join(f"  b{number}: {{pays: trips}}\n" for number in range(MAX_FORM_FIELDS // 20))
    assert fill(f"name: x\nextends: let-it-ride\nside_bets:\n{bets}", FILE, {}).form is None


def figures_of(filled):
    tables = {
        it.keys: [row.keys[-1] for row in it.children if row.value]
        for it in filled.form.walk()
        if it.kind == "table"
    }
    return dict(line_figures(filled.checked.rules, tables, None))


def test_each_line_has_its_chance_and_one_more_costs_what_the_edge_then_loses():
    text = shipped("three-card-poker")
    figures, rules = figures_of(edited(text)), load("three-card-poker").rules
    assert figures["side_bets", "pair_plus", "pays", "flush"][::2] == (Fraction(1096, 22100),) * 2
    straight = figures["wagers", "ante", "bonus", "straight"]
    richer = edited(text, wagers__ante__bonus__straight="2").checked.rules
    assert straight.comes == straight.paid == Fraction(720, 22100)
    assert straight.cost == house_edge(rules, 500).lost - house_edge(richer, 500).lost
    capped = edited(text, max_payout="20")
    figures = figures_of(capped)
    for line in study(capped.checked.rules).line_worths:
        if line.pays not in ("push", "lost"):
            assert figures["wagers", line.wager, line.key, line.hand].cost == -line.change


def test_lines_that_pay_alike_each_have_their_own_figures():
    figures = figures_of(edited(shipped("let-it-ride"), wagers__third__pays__two_pair="1 to 1"))
    assert figures["wagers", "third", "pays", "two_pair"].cost == Fraction(123_552, 2_598_960)
    assert figures["wagers", "third", "pays", "pair_of_tens"].cost == Fraction(422_400, 2_598_960)


def test_caribbean_pokers_pays_and_jackpot_have_figures():
    figures = figures_of(edited(shipped("caribbean-stud-progressive")))
    assert figures["paytable", "pays", "high_card"].comes == Fraction(167_280, 2_598_960)
    assert figures["side_bets", "jackpot", "prizes", "flush"].cost == Fraction(5108, 2_598_960)
    assert figures["side_bets", "jackpot", "prizes", "royal_flush"].cost == pytest.approx(
        100 / 649_740, 0.001
    )
    paid = (
        load_text(shipped("caribbean-stud"), FILE).rules.bet_multiple
        * figures["paytable", "pays", "flush"].paid
    )
    assert figures["paytable", "pays", "flush"].cost == paid


def test_an_askers_newer_analysis_drops_the_waiting_ones_and_stops_the_running_one(monkeypatch):
    monkeypatch.setattr(background, "_jobs", {})
    monkeypatch.setattr(background, "_enabled", threading.Event())
    background._enabled.set()  # with no thread, so that the test runs the jobs

    def ask(key, asker):
        with pytest.raises(background.NotYetKnown):
            background.attempt(key, lambda progress: progress(0, 1), asker=asker)
        return background._jobs[key]

    first, others = ask(1, "one"), ask(2, "another")
    latest = [ask(key, "one") for key in range(3, 40)][-1]
    assert list(background._jobs.values()) == [others, latest]
    first.run()
    latest.run()
    assert first.future.exception() and not latest.future.exception()
