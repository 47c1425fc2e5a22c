"""What is found in the rounds themselves, and how the command shows it."""

import csv

import pytest

from housebook.audit.log.entries import RoundSettled
from support.casino import as_rules, entries_of, played
from support.commands import one_json, run
from support.rule_files import rules_of
from support.sheets import FLUSH, HEADER, NOTHING, ROWS, THREES, TWO_PAIR, as_csv, checked, codes

ROYAL = "Ac Kc Qc Jc Tc"
WON = ROWS[0]


@pytest.mark.parametrize(
    ("name", "side_bets"),
    [
        ("caribbean-exchange", {}),
        ("oasis", {}),
        ("caribbean-joker", {}),
        ("caribbean-stud-5plus1", {"five_plus_one": 200}),
        ("caribbean-stud-progressive", {"jackpot": 100}),
    ],
)
def test_rounds_that_our_own_tables_dealt_reconcile_and_one_cent_more_does_not(name, side_bets, tmp_path):
    rules, text = as_rules(name), as_rules(name).currency.text
    log = played(tmp_path / "t.db", rules, 60, seats=3, side_bets=side_bets)
    rows = [[*HEADER, "seat", "after_exchange", *side_bets]]
    for ended in [entry for entry in entries_of(log) if isinstance(entry, RoundSettled)]:
        for number, seat in enumerate(ended.result.seats, 1):
            hands = ended.result.deal[number - 1].cards, ended.result.dealer.cards, seat.hand.cards
            first, dealer, final = map(" ".join, hands)
            decision = "fold" if seat.outcome == "fold" else "bet"
            stakes = map(text, side_bets.values())
            rows.append([ended.round, "5", first, dealer, decision, text(seat.net), number, final, *stakes])
    report = checked(rows, rules)
    assert (report.ok, report.rounds, report.checked) == (True, 60, 180)
    rows[100][5] = text(rules.currency.units(rows[100][5]) + 1)
    assert codes(checked(rows, rules)) == [("F101", "overpaid")]


def test_one_bad_row_or_cell_does_not_hide_the_others():
    report = checked(
        [
            HEADER,
            ["A", "1,250", "Xx Jh 4d 4c 9s", THREES, "maybe", ""],
            ["B", "10", "Js Js 4d 4c 9s", THREES, "bet", "50"],
            ["C", "10", "Js Jh 4d 4c", THREES, "bet", "50"],
            ["D", "10", "3s Jh 4d 4c JK", THREES, "bet", "50"],
            ["E", "€10", TWO_PAIR, THREES, "bet", "€50"],
            ["F", "0", TWO_PAIR, THREES, "bet", "0"],
            ["G", "10", TWO_PAIR, "", "bet", "50"],
            ["", *ROWS[3][1:]],
            ROWS[2],
        ]
    )
    assert codes(report) == [
        *[("B2", "ambiguous_amount"), ("F2", "missing_value"), ("E2", "bad_decision"), ("C2", "bad_card")],
        *[(3, "impossible_hand"), ("C4", "impossible_hand"), (5, "impossible_hand")],
        *[("B6", "wrong_currency"), ("B7", "bad_amount"), ("D8", "missing_value")],
        *[("A9", "missing_value"), ("F9", "overpaid"), ("F10", "underpaid")],
    ]
    assert (report.rows, report.checked, report.overpaid, report.underpaid) == (9, 2, 200, 50000)


def test_a_currency_in_a_heading_or_a_column_is_checked():
    assert codes(checked([[*HEADER[:5], "Net (EUR)"], WON])) == [("F2", "wrong_currency")]
    rows = [[*HEADER, "Currency"], [*WON, "usd"], [*ROWS[1], "GBP"]]
    assert codes(checked(rows)) == [("G3", "wrong_currency")]


def test_a_stake_outside_the_limits_is_a_finding_and_its_payout_is_still_checked():
    report = checked([HEADER, ["R1", "1000", *WON[2:]]])
    assert (codes(report), report.underpaid) == ([("B2", "ante_outside_limits"), ("F2", "underpaid")], 495000)


def test_side_bets_and_the_meter_are_settled():
    header = [*HEADER, "jackpot", "meter"]
    royal = ["R1", "5", ROYAL, THREES, "bet", "13004", "1"]  # 5 + 10 × 100 + 12000 - 1
    assert checked([header, [*royal, "12000"]], "caribbean-stud-progressive").ok
    assert codes(checked([header, royal], "caribbean-stud-progressive")) == [(2, "meter_needed")]
    assert codes(checked([header, [*WON, "2"]], "caribbean-stud-progressive")) == [
        (2, "side_bet_outside_limits")
    ]
    assert codes(checked([header, [*WON, "1"]])) == [(2, "side_bet_not_offered")]
    assert checked([header, [*WON, "0", "12000"], [*ROWS[1], "-"]]).ok


def test_an_exchange_is_charged_and_must_be_one_that_the_rules_allow():
    def found(decision, after, net, rules="caribbean-exchange"):
        rows = [[*HEADER, "After exchange"], ["R1", "10", NOTHING, THREES, decision, net, after]]
        return [code for _, code in codes(checked(rows, rules))]

    assert found("bet", TWO_PAIR, "40") == found("exchange, then bet", TWO_PAIR, "40") == []
    assert found("tauschen und passen", TWO_PAIR, "-20") == []
    assert found("bet", TWO_PAIR, "50") == ["overpaid"]
    assert found("exchange+bet", "", "-30") == ["missing_value"]
    assert found("exchange", TWO_PAIR, "40") == ["bad_decision"]
    assert found("bet", "2c 5h 7d 9c As", "-40") == ["impossible_hand"]
    assert found("bet", TWO_PAIR, "40", "caribbean-stud") == ["action_not_offered"]


def test_a_fold_needs_no_dealers_hand_and_none_is_made_up():
    (finding,) = checked([HEADER, ["R1", "10", NOTHING, "", "fold", "0"]]).findings
    assert (finding.code, finding.expected, finding.result) == ("overpaid", -1000, None)


SECOND_SEATS = {
    "another seat": ([FLUSH, THREES, "bet", "110", 2], []),
    "the dealer's cards in another order": ([FLUSH, "2d 3s 3h Kd 8c", "bet", "110", 2], []),
    "the dealer's hand left out": ([FLUSH, "", "bet", "100", 2], [("F3", "underpaid")]),
    "the same card": (["Js 5h 7d 9c Qh", THREES, "fold", "-10", 2], [("C3", "impossible_hand")]),
    "the dealer's card": (["3s 5h 7d 9c Qh", THREES, "fold", "-10", 2], [(3, "impossible_hand")]),
    "another dealer": ([FLUSH, NOTHING, "bet", "10", 2], [("D3", "dealer_differs")]),
    "the same seat, as a decimal": ([FLUSH, THREES, "bet", "110", "1.0"], [("A3", "duplicate_round")]),
    "the same seat": ([FLUSH, THREES, "bet", "110", "01"], [("A3", "duplicate_round")]),
}


@pytest.mark.parametrize("case", SECOND_SEATS)
def test_the_seats_of_a_round_must_fit_one_deal(case):
    second, found = SECOND_SEATS[case]
    report = checked([[*HEADER, "seat"], [*WON, 1], ["R1", "10", *second]])
    assert (codes(report), report.rounds) == (found, 1)


def test_without_a_seat_column_the_hands_tell_a_seat_from_a_repeat():
    assert checked([HEADER, WON, ["R1", "10", FLUSH, THREES, "bet", "110"]]).ok
    assert codes(checked([HEADER, WON, ["r1", "10", FLUSH, NOTHING, "bet", "10"]])) == [
        ("A3", "duplicate_round")
    ]
    assert codes(checked([HEADER, WON, [*WON[:5], "60"]])) == [("A3", "duplicate_round"), ("F3", "overpaid")]
    assert checked([[*HEADER, "table"], [*WON, "one"], [*WON, "two"]]).ok


def test_a_copied_row_is_a_finding_and_is_not_owed_twice():
    report = checked([HEADER, ROWS[2], WON, ROWS[2]])
    assert (codes(report), report.underpaid) == ([("F2", "underpaid"), ("A4", "duplicate_round")], 50000)


def test_the_deck_and_the_seats_are_those_of_the_rules():
    rows = [[*HEADER, "seat"], [*WON, 1], [*WON, 2]]
    assert codes(checked(rows, rules_of("seats: 1"))) == [(3, "too_many_seats")]
    for row in rows[1:]:
        row[4:6] = "fold", "-10"
    assert codes(checked(rows)) == [("C3", "impossible_hand")]
    assert checked(rows, rules_of("deck: {decks: 2}\npaytable: joker")).ok


def test_the_upcard_must_agree_where_a_bet_depends_on_it():
    rows = [[*HEADER, "5+1"], [*WON[:5], "49", 1], ["R1", "10", NOTHING, "2d 3s 3h Kd 8c", "fold", "-10"]]
    assert codes(checked(rows, "caribbean-stud-5plus1")) == [("D3", "dealer_differs")]


def test_nets_from_the_houses_side_get_a_hint():
    (note,) = checked([HEADER, *([f"R{n}", *WON[1:5], "-50"] for n in range(3))]).notes
    assert "not the house's" in note


@pytest.fixture
def command(tmp_path):
    def arguments(*rows, header=HEADER):
        (tmp_path / "rounds.csv").write_bytes(as_csv([header, *rows]))
        return "reconcile", "--rules", "caribbean-stud", tmp_path / "rounds.csv"

    return arguments


def test_the_command_lists_each_mispayment_and_the_totals(command):
    result = one_json(*command(*ROWS), status=1)
    keys = "row", "round", "code", "expected", "recorded"
    assert [[finding[key] for key in keys] for finding in result["findings"]] == [
        [4, "R3", "underpaid", "2750.00", "2250.00"],
        [5, "R4", "overpaid", "7.25", "9.25"],
    ]
    assert (result["ok"], result["rounds"], result["overpaid"], result["underpaid"]) == (
        False,
        4,
        "2.00",
        "500.00",
    )
    shown = run(*command(*ROWS), status=1).stdout
    assert "Row 4, cell F4, round R3: Underpaid by 500.00 USD" in shown
    assert "wins 2500.00 USD at 5 to 1" in shown
    assert "Overpaid to players: 2.00 USD. Underpaid: 500.00 USD." in shown


def test_the_exit_status_tells_wrong_rounds_from_unreadable_ones(command):
    doubtful = ["R9", "100", FLUSH, THREES, "bet", "1,100"]
    assert "Every row was paid as the rules say" in run(*command(WON)).stdout
    assert "cell F3, round R9: '1,100' could mean 1.1 or 1100. Say which with --decimal-mark" in (
        run(*command(WON, doubtful), status=2).stdout
    )
    run(*command(WON, doubtful), "--decimal-mark", "point")
    assert "leave out 1 row that could not be checked" in run(*command(ROWS[2], doubtful), status=1).stdout
    assert "Nothing was checked" in run(*command(), status=2).stderr
    assert "is a showdown" in run("reconcile", "--rules", "showdown-five", command(WON)[-1], status=2).stderr


def test_a_missing_column_points_to_the_option_that_maps_it(command):
    arguments = command(WON, header=[*HEADER[:5], "Result"])
    assert "--column net=Result" in run(*arguments, status=2).stderr
    run(*arguments, "--column", "net=Result")
    run(*arguments, "--column", "net", status=2)


def test_a_file_can_come_through_a_pipe():
    assert one_json("reconcile", "--rules", "caribbean-stud", "-", input=as_csv([HEADER, WON]))["ok"]


def test_a_rounds_name_stays_text_on_a_terminal_and_in_a_spreadsheet(command, tmp_path):
    arguments = command(["=1+1\x1b[2J", *ROWS[2][1:]])
    assert "=1+1\\x1b[2J" in run(*arguments, "-o", tmp_path / "found.csv", status=1).stdout
    (row,) = csv.DictReader((tmp_path / "found.csv").read_text("utf-8-sig").splitlines())
    assert (row["round"][:5], row["code"], row["expected"]) == ("'=1+1", "underpaid", "2750.00")
    assert "is the file to check" in run(*arguments, "-o", arguments[-1], status=2).stderr
