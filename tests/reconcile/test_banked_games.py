"""A banked game is reconciled from its description alone."""

from random import Random

import pytest

from housebook.engine.errors import Refusal
from support import banked
from support.casino import as_rules
from support.commands import one_json
from support.rule_files import rules_of
from support.sheets import as_csv, checked, codes, table

HOLDEM = ["round", "ante", "player", "dealer", "board", "decision", "net"]
ULTIMATE = "ultimate-texas-holdem"
# Aces beat kings. The Ante and the Play win 1 to 1, and the Blind pushes.
ACES = ["1", "10", "As Ad", "Ks Kd", "2c 7h 9d Jc 4s"]
# A pair of jacks, which wins 1 to 1 on every wager.
JACKS = ["1", "10", "Js Jd", "2c 7h 9d"]
NO_DEALER = ["round", "ante", "player", "board"]


def found(rules, header, *rows, **reading):
    return codes(checked([header, *rows], rules, **reading))


@pytest.mark.parametrize("game", [*banked.SHIPPED, *range(25)])
def test_whole_tables_reconcile_by_decisions_or_by_stakes_and_one_unit_more_does_not(game):
    chance = Random(game)
    rules = as_rules(game) if isinstance(game, str) else banked.rules_from(banked.describe(chance))
    rows = list(banked.dealt_rows(rules, chance, 12))
    chance.shuffle(rows)
    for without in (), [f"{name} stake" for name in rules.wagers]:
        report = checked(table(rows, without), rules)
        assert (codes(report), report.rounds, report.checked) == ([], 12, len(rows))
    # Stakes cannot always tell a check from a fold, and then the row is unreadable.
    unread = {code for _, code in codes(checked(table(rows, ["decision"]), rules))}
    assert unread <= (set() if isinstance(game, str) else {"bad_decision", "missing_value"})
    rows[5]["net"] = rules.currency.text(rules.currency.units(rows[5]["net"]) + 1)
    assert [(it.row, it.code) for it in checked(table(rows), rules).findings] == [(7, "overpaid")]


@pytest.mark.parametrize(
    ("net", "spellings"),
    [
        (50, "raise:4|4x|x4|4|Raise 4×|bet 4x|play 4 x|erhöhen 4"),
        (30, "check raise:2|check, 2x|Check / Raise|2x|pasar, subir|schieben, dann setzen"),
        (20, "check check raise:1|check; check; call|1x"),
        (-20, "check check fold|fold|check-check-fold|passen"),
    ],
)
def test_decisions_are_read_as_people_type_them(net, spellings):
    rows = ([at, *ACES[1:], typed, net] for at, typed in enumerate(spellings.split("|")))
    assert found(ULTIMATE, HOLDEM, *rows) == []


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("raise", "bad_decision"),
        ("check", "bad_decision"),
        ("4x fold", "bad_decision"),
        ("raise $4", "bad_decision"),
        ("all in", "bad_decision"),
        ("", "missing_value"),
        ("5x", "multiple_not_offered"),
        ("check, raise:4", "multiple_not_offered"),
        ("ride", "action_not_offered"),
    ],
)
def test_a_decision_that_is_unclear_or_not_offered_is_never_a_mispayment(typed, code):
    report = checked([HOLDEM, [*ACES, typed, 50]], ULTIMATE)
    assert ([code for _, code in codes(report)], report.checked) == ([code], 0)


def test_a_game_without_a_dealer_needs_no_such_column():
    header = [*NO_DEALER, "decision", "net"]
    assert (
        found("mississippi-stud", header, [*JACKS, "3x 1x 2x", 70], ["2", *JACKS[1:], "1, fold", -20]) == []
    )
    ride = ["1", "10", "Js Jd 2c", "7h 9d"]
    assert found("let-it-ride", header, [*ride, "pull, let it ride", 20]) == []
    assert found("let-it-ride", header, [*ride, "ride ride", 20]) == [("F2", "underpaid")]


def test_stakes_stand_for_decisions_under_a_wagers_name_or_label():
    header = [*NO_DEALER, "Third street", "fourth_street", "Quinta calle", "net"]
    assert (
        found("mississippi-stud", header, [*JACKS, 30, 10, 20, 70], ["2", *JACKS[1:], 10, "", 0, -20]) == []
    )
    assert found("mississippi-stud", header, [*JACKS, 30, 15, 20, 75]) == [(2, "stake_not_offered")]
    header = ["round", "First bet", "Second bet", "Third bet", "player", "board", "net"]
    assert found("let-it-ride", header, ["1", "", 10, 10, "Js Jd 2c", "7h 9d", 20]) == []


def test_a_round_with_another_separator_is_no_remark_though_it_names_no_decision():
    header = ["table", *NO_DEALER, "third_street", "fourth_street", "fifth_street", "net"]
    row = ["main", *JACKS, "30", "10", "20", "70"]
    assert {it.row for it in checked([header, row, [";".join(row)]], "mississippi-stud").findings} == {3}


def test_stakes_beside_the_decisions_complete_them_and_must_agree():
    header = [*HOLDEM, "Blind", "Play"]
    assert found(ULTIMATE, header, [*ACES, "raise", 40, 10, 30]) == []
    assert found(ULTIMATE, header, [*ACES, "4x", 40, 10, 30]) == [("F2", "stake_not_offered")]
    assert found(ULTIMATE, header, [*ACES, "4x", 50, 5, 40]) == [("F2", "stake_not_offered")]
    assert found(ULTIMATE, header, [*ACES, "", 50, 10, ""]) == [("F2", "missing_value")]


def test_the_board_and_the_decisions_can_have_a_column_for_each_street():
    header = [*HOLDEM[:4], "Flop", "Turn", "River", "Decision 1", "Decision 2", "Decision 3", "net"]
    assert found(ULTIMATE, header, [*ACES[:4], "2c 7h 9d", "Jc", "4s", "check", "2x", "-", 30]) == []
    assert found(ULTIMATE, header, [*ACES[:4], "2c 7h 9d", "", "4s", "4x", "", "", 50]) == [
        ("E2", "bad_card")
    ]


def test_a_fold_needs_only_the_cards_that_its_side_bets_count():
    assert found("casino-holdem", [*HOLDEM, "AA bonus"], [*ACES[:3], "", "2c 7h 9d", "fold", -15, 5]) == []
    assert found(ULTIMATE, HOLDEM, [*ACES[:3], "", "", "fold", -20]) == []
    assert found(ULTIMATE, [*HOLDEM, "Trips"], [*ACES[:3], "", "", "fold", -25, 5]) == [
        ("E2", "missing_value")
    ]
    assert found(ULTIMATE, HOLDEM, [*ACES[:4], "2c 7h 9d", "4x", 50]) == [("E2", "missing_value")]
    header = ["round", "ante", "player", "dealer", "decision", "net", "Six-card bonus"]
    assert found("three-card-poker", header, ["1", "10", "2c 7h 9d", "", "fold", -15, 5]) == [
        ("D2", "missing_value")
    ]


@pytest.mark.parametrize(
    ("second", "finding"),
    [
        (["Ah Ac", "", "", "call", 65, 5], None),
        (["Ah Ac", "", "2c 7h 9d Jc 5s", "call", 30, ""], ("E3", "board_differs")),
        (["Ah Ac", "", "4s Jc 9d 7h 2c", "call", 30, ""], None),
        (["Ah Ac", "", "4s Jc 9d 7h 2c", "call", 65, 5], ("E3", "board_differs")),
        (["As 3c", "", "", "fold", -10, ""], ("C3", "impossible_hand")),
    ],
)
def test_the_seats_of_a_round_share_one_board(second, finding):
    rows = [*ACES, "call", 30, "", 1], ["1", "10", *second, 2]
    assert found("casino-holdem", [*HOLDEM, "aa_bonus", "seat"], *rows)[:1] == ([finding] if finding else [])


def test_a_side_bet_may_have_a_columns_name_or_be_mapped():
    bet = "{stake: {min: 1, max: 5}, cards: {seat: 2, board: 3}, pays: {pair: 3}}"
    rules = rules_of(f"side_bets: {{table: {bet}}}", ULTIMATE)
    assert found(rules, [*HOLDEM, "table", "table stake"], [*ACES, "4x", 65, "main", 5]) == []
    assert found(rules, [*HOLDEM, "Extra"], [*ACES, "4x", 65, 5], columns={"table_stake": "Extra"}) == []
    with pytest.raises(Refusal, match=r"no column 'pair_plus'.*trips"):
        found(rules, HOLDEM, columns={"pair_plus": "Extra"})


ENVY = """side_bets:
  jackpot:
    {meter: main, stake: 1, contribution: 60%, reset: 10000, cards: {seat: 2, board: 3},
     prizes: {royal_flush: 100%}, envy: {royal_flush: 1000}}
"""


def envied(net, royal="As Ks", jackpot=1, round="1"):
    """The second seat folds on its Ante of 10. The first has a royal: 500 to 1 on four wagers of 10."""
    header = [*NO_DEALER, "decision", "net", "jackpot", "meter"]
    rows = (
        ["1", "10", "2c 7h", "Qs Js Ts", "fold", net, jackpot, ""],
        [round, "10", royal, "Qs Js Ts", "1 1 1", 39999, 1, 20000],
    )
    return checked([header, *rows], rules_of(ENVY, "mississippi-stud"))


def test_envy_is_due_to_the_other_seats_that_made_the_bet():
    assert envied(989).ok and envied(-10, jackpot="").ok
    (finding,) = envied(-11).findings
    assert (finding.code, finding.expected) == ("underpaid", 98900)
    assert finding.explanation == "The seat is due envy of 1000.00 USD for the royal flush in row 3."
    assert codes(envied(990, jackpot="")) == [("F2", "overpaid")]


def test_envy_for_a_row_that_cannot_be_read_is_no_overpayment():
    assert codes(envied(989, royal="As Kx")) == [("F2", "missing_value"), ("C3", "bad_card")]
    assert codes(envied(989, round="#REF!")) == [("F2", "missing_value"), ("A3", "bad_id")]


def test_the_command_explains_a_mispayment():
    sent = as_csv([HOLDEM, [*ACES, "4x", 40]])
    (finding,) = one_json("reconcile", "--rules", ULTIMATE, "-", input=sent, status=1)["findings"]
    assert finding["owed"] == "10.00" and "40.00 USD" in finding["explanation"]
