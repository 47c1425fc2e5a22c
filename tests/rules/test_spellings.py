"""A file as people really save or type it gives the clean file's hash, or names the cause."""

import re

import pytest

from housebook.engine.rules import Limits, rules_hash
from housebook.rules.loader import load, validate, validate_text
from housebook.settings.yaml_nodes import MAX_BYTES, MAX_CHARACTERS, MAX_DEPTH, MAX_NODES
from support.rule_files import PAYTABLE, in_place, problems_of, rules_of, variant

CLEAN = variant("description: Café # ещё\n" + in_place(PAYTABLE))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "  \n\n").encode(),
        CLEAN.replace("é", "e\u0301").encode(),
        f"%YAML 1.1\n---\n{CLEAN}...\n".encode(),
    ],
)
def test_how_a_file_was_saved_does_not_change_its_hash(write, content):
    saved = load(write("saved.yaml", content))
    assert rules_hash(saved.rules) == rules_hash(load(write("clean.yaml", CLEAN)).rules)
    assert saved.sources[0][1].startswith(("name", "%YAML"))


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("seats: 07", "seats: 7"),
        ("seats: '7'", "seats: 7"),
        ("ante: {min: 010, max: 500.00}", "ante: {min: 10, max: 500}"),
        ("currency: usd", ""),
        ("description: high\xa0limits\xa0", "description: high limits"),
        ("game: Caribbean", ""),
        ("dealer_qualifies: Ace & King", ""),
        ("max_payout: None", ""),
        ("exchange: ~", ""),
        ("description:", ""),
        ("description: >\n  no", "description: 'no'"),
        (
            "paytable: joker\ndeck: {wild_ranks: [a, 10, 2, '2']}",
            "paytable: joker\ndeck: {wild_ranks: [2, T, A]}",
        ),
        (
            "exchange: {fees: {02: 1, '1': 1}, forces_bet: [2, 1]}\nseats: 2",
            "seats: 2\nexchange: {fees: {1: 1, 2: 1}, forces_bet: [1, 2]}",
        ),
    ],
)
def test_the_spelling_of_a_value_does_not_change_the_hash(written, clean):
    assert rules_hash(rules_of(written)) == rules_hash(rules_of(clean))


def table_with(old, new):
    return validate_text(PAYTABLE.replace(old, new), "vip.yaml")


@pytest.mark.parametrize(
    ("written", "odds"),
    [
        *(
            (text, (200, 1))
            for text in [
                "200",
                "200:1",
                '"200 : 1"',
                "200 TO 1",
                "201 for 1",
                "400 to 2",
                "200/1",
                "200-1",
                "0200",
            ]
        ),
        *((text, (3, 2)) for text in ["3:2", "1.5", "1.5 to 1", "5 for 2"]),
        ("even money", (1, 1)),
    ],
)
def test_odds_are_read_as_written_and_reduced(written, odds):
    assert table_with("200 to 1", written).paytable.pays["royal_flush"] == odds


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("1,000 to 1", "thousands separator"),
        ("1.000", "thousands separator"),
        ("1 000", "thousands separator"),
        ("1 for 1", "win something"),
        ("0", "win something"),
        ("5 to 0", "stake something"),
        ("-5", "cannot be read as odds"),
        ("200x", "cannot be read as odds"),
        ("1e3", "cannot be read as odds"),
        ("none", "cannot be read as odds"),
        ("2000000", "limit of 1000000"),
        ("1:200", "odds: stake_first"),
        ("200 : 1", "in quotes"),
        ("[200]", "must be odds"),
        ("", "has no value"),
    ],
)
def test_odds_that_are_unclear_are_refused_at_their_line(written, cause):
    (problem,) = table_with("200 to 1", written).problems
    assert problem.line == 3
    assert cause in problem.message


@pytest.mark.parametrize("separator", [":", " to "])
def test_a_table_with_the_stake_first_must_say_so(separator):
    backwards = re.sub(r"(\d+) to 1", rf"1{separator}\1", PAYTABLE)
    ((line, message),) = problems_of(backwards)
    assert (line, "add `odds: stake_first`" in message) == (3, True)
    assert (
        validate_text(backwards + "odds: stake_first", "x").paytable == validate_text(PAYTABLE, "x").paytable
    )
    assert "every line has the stake first" in problems_of(PAYTABLE + "odds: stake_first")[0][1]


def test_odds_in_words_among_stake_first_ones_are_not_guessed():
    mixed = re.sub(r"(\d+) to 1", r"1:\1", PAYTABLE).replace("  pair: 1:1", "  pair: 3 to 2")
    ((line, message),) = problems_of(mixed + "odds: stake_first")
    assert (line, "either way round" in message) == (11, True)


def test_stake_first_does_not_turn_inherited_odds_around():
    lines = "side_bets: {five_plus_one: {odds: stake_first, pays: {flush: '1:16'}}}"
    pays = rules_of(lines, "caribbean-stud-5plus1").side_bets.five_plus_one.pays
    assert (pays["flush"], pays["straight"]) == ((16, 1), (10, 1))


@pytest.mark.parametrize(
    ("code", "written"),
    [
        ("royal_flush", "Royal Flush"),
        ("four_of_a_kind", "Four of Kind"),
        ("four_of_a_kind", "4 of a kind"),
        ("full_house", "FULL-HOUSE"),
        ("two_pair", "Two Pairs"),
        ("high_card", "Ace & King"),
        ("high_card", "ace_king"),
    ],
)
def test_hands_are_read_by_their_usual_names(code, written):
    assert table_with(code, written).paytable == validate_text(PAYTABLE, "x").paytable


def test_anchors_and_merge_keys_work():
    assert rules_of("ante: {<<: {min: 5, max: 500}, max: 100}").ante == Limits(500, 10_000)
    assert rules_of("ante: {<<: [{max: 7}, {max: 8, min: 6}]}").ante == Limits(600, 700)
    lines = "ante: &limits {min: 2, max: 3}\nside_bets: {five_plus_one: {stake: *limits}}"
    assert rules_of(lines, "caribbean-stud-5plus1").side_bets.five_plus_one.stake == Limits(200, 300)


LAUGHS = "a: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (PAYTABLE + "---\nname: other\n", 13, "second YAML document"),
        ("name: a\ndescription: café\n".encode("cp1252"), 2, "UTF-8"),
        ("name: a\n".encode("utf-16-le"), 1, "UTF-8"),
        ("name: a\n".encode("utf-32"), 1, "UTF-8"),
        ("name: a\n".encode("utf-16")[:-1], 1, "UTF-16"),
        (variant("description: a\0b"), 3, "NUL"),
        (variant('description: "a\\0b"'), 3, "NUL"),
        (variant('description: "\\ud800"'), 3, "surrogate"),
        (variant('description: "\\U99999999"'), 3, "escape"),
        (variant("# no cap\u2028max_payout: 5"), 3, "U+2028"),
        (variant("seats: !!python/name:os.getcwd"), 3, "tag"),
        (variant("ante: !money {min: 5}"), 3, "tag"),
        (variant("ante:\n\tmin: 5"), 4, "tab"),
        (variant("seats:4\nbet_multiple: 2"), 3, "then a space"),
        (variant("seats:\xa04\nbet_multiple: 2"), 3, "no-break space"),
        (f"```yaml\n{variant()}```", 1, "pasted"),
        (variant("ante: {min: 5"), 3, "not valid YAML"),
        (variant("ante: *limits"), 3, "undefined alias"),
        (variant("ante: {<<: 5}"), 3, "can only merge"),
        (variant("ante: {<<: {min: 1}, <<: {min: 2}}"), 3, "twice"),
        (variant("[seats]: 4"), 3, "a key must be"),
        (variant("ante: &a {<<: *a}"), 3, f"limit of {MAX_DEPTH}"),
        ("# nothing\n", 1, "empty"),
        ("- name: a\n", 1, "keys and values"),
        pytest.param(variant("ante: " + "[" * 100_000), 3, f"limit of {MAX_DEPTH}", id="deep"),
        pytest.param(variant(f"ante: [{'1,' * 100_000}]"), 3, f"limit of {MAX_NODES}", id="wide"),
        pytest.param(LAUGHS, 1, f"limit of {MAX_NODES}", id="aliases"),
        pytest.param(variant("seats: " + "9" * 100_000), 3, f"limit of {MAX_CHARACTERS}", id="long"),
        pytest.param(f"a: [&a {'x' * 4000}{', *a' * 4000}]", 1, "limit of 256 KiB", id="repeated"),
        pytest.param(b"#" * 10_000_000, 1, "limit of 256 KiB", id="large"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_line_and_cause(write, content, line, cause):
    (problem,) = validate(write("bad.yaml", content)).problems
    assert (problem.file, problem.line) == ("bad.yaml", line)
    assert cause in problem.message


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(variant().ljust(MAX_BYTES, "#"), id="size"),
        pytest.param(variant("seats: '" + "7".ljust(MAX_CHARACTERS) + "'"), id="characters"),
        pytest.param(
            variant("ante: " + "{<<: " * (MAX_DEPTH - 3) + "{min: 5" + "}" * (MAX_DEPTH - 2)), id="depth"
        ),
        pytest.param(variant(f"exchange: {{forces_bet: [{'5,' * (MAX_NODES - 9)}]}}", "oasis"), id="nodes"),
    ],
)
def test_a_file_just_inside_a_limit_loads(text):
    assert problems_of(text) == []
