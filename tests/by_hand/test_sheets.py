"""Recording a spreadsheet's rounds."""

import os
import subprocess
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import msgspec
import pytest

from housebook.audit.log.entries import RoundSettled, RoundStarted, RoundVoided
from housebook.audit.log.reader import read
from housebook.audit.log.times import stamp
from housebook.audit.verification.verify import verify
from housebook.engine.errors import Refusal
from housebook.engine.rules import Limits
from housebook.floor.live_rollover import roll_over_live
from housebook.floor.rollover import rollover
from housebook.floor.sheet_recording import BATCH_ROUNDS, SheetRound, take_batch
from housebook.reconcile.dates import in_full
from support.by_hand import DEALER, FLUSH, ROYAL, TWO_PAIR, by_hand, correct, given, mispayments, record, seat
from support.casino import PASSWORD, Casino, Clock, entries_of
from support.commands import one_json, run
from support.service import HOUSEBOOK, Served, eventually
from support.sheets import as_csv, as_xlsx

NOON = (datetime.now(ZoneInfo("Europe/Malta")) - timedelta(2)).replace(
    hour=12, minute=0, second=9, microsecond=0
)
ENV = {"HOUSEBOOK_PASSWORD": PASSWORD}


def at(minutes=0):
    return f"{NOON + timedelta(minutes=minutes):%Y-%m-%d %H:%M:%S}"


def row(number, minutes=None, **cells):
    time = at(number if minutes is None else minutes)
    usual = {"round": number, "time": time, "box": 1, "croupier": "C7", "ante": "10", "player": TWO_PAIR}
    return usual | {"dealer": DEALER, "decision": "bet", "net": "50"} | cells


def table_of(rows):
    header = list(dict.fromkeys(key for one in rows for key in one))
    return [header, *([one.get(key, "") for key in header] for one in rows)]


NIGHT = [
    row(1, box=5, player_id="m-17"),
    row(1, box=2, player=FLUSH, dealer="", net="120"),
    row(2, player="", dealer="", decision="fold", net="-10", croupier="C8"),
    row(3, player="Js Jh 4d 4c", dealer="", decision="", net="", misdeal="Wrong count"),
]


@pytest.fixture
def pit(tmp_path):
    """Commands go by the real clock. This is closed, and `reopen` opens it."""
    with Casino(tmp_path, clock=Clock(stamp(datetime.now(UTC) - timedelta(10)))) as casino:
        casino.approve_rules("main", by_hand("caribbean-stud-progressive"))
    casino.clock.advance(10 * 86_400)
    yield casino
    casino.close()


def arguments(pit, rows, *options):
    file = pit.path.with_name("night")
    file.write_bytes(rows if isinstance(rows, bytes) else as_csv(table_of(rows)))
    return "reconcile", file, "--record", "main", "--db", pit.path, "--user", "manager1", *options


def recorded(pit, rows, *options, status=0):
    reply = one_json(*arguments(pit, rows, *options), env=ENV, status=status)
    return reply["recording"] | {
        "findings": [(it["row"], it["code"]) for it in reply["findings"]],
        "all": reply,
    }


def starts(path):
    return [it for it in entries_of(path) if isinstance(it, RoundStarted)]


def numbers(path):
    return [it.by_hand.number for it in starts(path)]


def test_the_sheets_details_carry_over_in_the_order_dealt(pit):
    assert recorded(pit, NIGHT, "--dry-run", status=1)["new"] == 3 and not starts(pit.path)
    done = recorded(pit, NIGHT[::-1][:2] + NIGHT[:2], status=1)
    assert (done["status"], done["first"], done["last"]) == ("recorded", "main-1", "main-3")
    assert done["findings"] == [(5, "overpaid")]
    first, second, _ = starts(pit.path)
    assert (first.by, first.by_hand.dealt_at) == ("manager1", stamp(NOON + timedelta(minutes=1)))
    assert (first.by_hand.number, first.by_hand.boxes, first.by_hand.croupier) == ("1", (2, 5), "C7")
    assert [it.player for it in first.seats] == ["anonymous", "m-17"] and second.by_hand.croupier == "C8"
    settled, folded, void = (it for it in entries_of(pit.path) if isinstance(it, RoundSettled | RoundVoided))
    assert settled.paid == (12000, 5000)
    assert {card for dealt in folded.result.deal for card in dealt.cards} == {"??"}
    assert (void.misdeal, void.result.deal[0].cards) == ("wrong_count", ("Js", "Jh", "4d", "4c"))
    assert verify(pit.path).recorded_rounds == 3 and verify(pit.path).ok
    pit.reopen()
    assert mispayments(pit) == [("main-1", 1, "anonymous", "-10.00")]


def test_a_file_that_was_saved_again_sorted_or_extended_records_only_what_is_new(pit):
    recorded(pit, [it | {"round": f"00{it['round']}"} for it in NIGHT], status=1)
    shown = [it | {"time": f"{datetime.fromisoformat(it['time']):%d.%m.%Y %I:%M %p}"} for it in NIGHT]
    for again in (
        NIGHT[::-1][:2] + NIGHT[:2],
        as_xlsx(Night=table_of(NIGHT)),
        as_csv(table_of(shown), ";", "utf-16"),
    ):
        done = recorded(pit, again, status=1)
        assert (done["new"], done["already"]) == (0, 3)
    done = recorded(pit, [*NIGHT, row(4)], status=1)
    assert (done["new"], done["already"], numbers(pit.path)) == (1, 3, ["1", "2", "3", "4"])


def test_a_number_is_the_same_however_its_thousands_are_marked(pit):
    written = "4711", "4,711", "4.711", "4\u00a0711", "4\u202f711"
    assert [recorded(pit, [row(it, 1)])["new"] for it in written] == [1, 0, 0, 0, 0]


def test_a_row_that_differs_from_the_log_is_named_and_stops_the_file_unless_it_is_skipped(pit):
    recorded(pit, [*NIGHT, row(4), row(5)], status=1)
    later = [
        NIGHT[0],
        NIGHT[1] | {"net": "110"},
        row(4, 9),
        row(5),
        row(5, box=2, player=FLUSH, net="110"),
        row(6),
    ]
    done = recorded(pit, later, status=2)
    assert done["findings"] == [(it, "differs_from_log") for it in (3, 4, 5)] and len(starts(pit.path)) == 5
    paid, time, seats = (it["message"] for it in done["all"]["findings"])
    assert "main-1, and differs: the net paid is 110.00 here, and 120.00 in the log" in paid
    assert "the time is" in time and "the number of seats is 2 here, and 1" in seats
    done = recorded(pit, later, "--skip-differing", status=1)
    assert (done["new"], done["differing"], done["first"]) == (1, 3, "main-6")


def test_a_round_that_its_table_recorded_is_known_with_its_first_or_its_corrected_cards(pit):
    pit.reopen()
    record(pit, seat(box=1), number="01", dealt_at=at(1), croupier="C7")
    right = "Js Jh 4d 4c Ts"
    pit.floor.office.approve("manager2", correct(pit, "main-1", seats=[{"seat": 1, "cards": right}]))
    pit.close()
    for cards, status in (TWO_PAIR, 0), (right, 0), ("Js Jh 4d 4c Qs", 2):
        assert recorded(pit, [row("01", 1, player=cards)], status=status)["new"] == 0


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        ({"player": "Js Jh 4d 4c 3s"}, "impossible_hand"),
        ({"player": ""}, "missing_value"),
        ({"player": "", "decision": "fold", "jackpot": "1", "net": "-11"}, "missing_value"),
        ({"time": at(5 * 1440)}, "time_in_future"),
        ({"time": at(-6 * 1440)}, "too_late"),
        ({"time": at()[:10]}, "bad_time"),
        ({"time": "22:05"}, "bad_time"),
        ({"time": ""}, "missing_value"),
        ({"round": 1, "time": at(1440), "player": FLUSH, "net": "110"}, "number_repeated"),
        ({"round": 1, "time": at(1), "player": FLUSH, "net": "110"}, "duplicate_round"),
        ({"round": "9" * 200}, "bad_reference"),
        ({"box": "left"}, "bad_id"),
        ({"player_id": "x" * 200}, "bad_id"),
        ({"misdeal": "dropped"}, "bad_row"),
        ({"misdeal": "other", "player": "3s", "net": ""}, "card_repeated"),
        ({"ante": "5000", "net": "25000"}, "ante_outside_limits"),
    ],
)
def test_one_bad_round_at_the_end_is_named_and_nothing_is_written(pit, cells, code):
    done = recorded(pit, [*map(row, range(1, BATCH_ROUNDS + 2)), row(99) | cells], status=2)
    assert code in [it for _, it in done["findings"]] and done["status"] == "refused"
    assert not starts(pit.path)


def test_numbers_that_start_again_each_day_are_recorded_with_their_day(pit):
    recorded(pit, [row(1)])
    days = [row(1), row(1, 1440, player=FLUSH, net="110")]
    assert recorded(pit, days[1:], "--skip-differing", status=2)["findings"] == [(2, "number_recorded")]
    assert [recorded(pit, days, "--daily-numbers")["new"] for _ in range(2)] == [1, 0]
    assert numbers(pit.path) == ["1", f"{at(1440)[:10]}/1"]


def test_only_the_rows_of_this_table_are_taken(pit):
    rows = [row(1, table="CS 1"), row(1, table="CS 2", net="what"), row(2, table="cs 1")]
    assert "'CS 1', 'CS 2'" in run(*arguments(pit, rows), env=ENV, status=2).stderr
    done = recorded(pit, rows, "--sheet-table", "CS 1")
    assert done["new"] == 2 and "other tables were passed over: 1 of 'CS 2'" in done["all"]["notes"][0]


def test_each_round_is_judged_by_the_rules_and_the_status_of_when_it_was_dealt(pit):
    pit.clock = Clock(stamp(NOON + timedelta(minutes=30)))
    pit.reopen()
    pit.approve_rules("main", by_hand("caribbean-stud", ante=Limits(2000, 5000)))
    pit.clock.advance(3600)
    pit.floor.office.set_status("manager1", "main", "suspended", "A complaint")
    pit.close()
    rows = [row(1, net="40"), row(40), row(100, ante="20", net="100")]
    assert recorded(pit, rows, status=2)["findings"] == [(2, "underpaid"), (3, "ante_outside_limits")]
    rows[1]["irregular"] = "The old sign was still up"
    assert recorded(pit, rows, status=2)["findings"][1:] == [(3, "irregular"), (4, "table_suspended")]
    rows[2]["irregular"] = "Word came late"
    assert recorded(pit, rows, status=1)["all"]["checked"] == 3
    kinds = [it.by_hand.irregular and it.by_hand.irregular.kinds for it in starts(pit.path)]
    assert kinds == [None, ("ante_outside_limits",), ("table_suspended",)]


def test_limits_that_a_manager_narrowed_are_checked_before_anything_is_written(pit):
    pit.clock = Clock(stamp(NOON))
    pit.reopen()
    pit.floor.office.set_limits("manager1", "main", None, "20")
    pit.close()
    rows = [row(1), row(2, ante="25", net="125")]
    done = recorded(pit, rows, status=2)
    assert (done["status"], done["findings"]) == ("refused", [(3, "ante_outside_limits")])
    assert not starts(pit.path)
    rows[1]["irregular"] = "The old sign was still up"
    assert recorded(pit, rows)["new"] == 2


def test_a_round_that_its_table_numbered_with_zeros_is_known_once_a_spreadsheet_has_dropped_them(pit):
    pit.reopen()
    record(pit, seat(box=1), number="000001", dealt_at=at(1), croupier="C7")
    pit.close()
    assert recorded(pit, [row(1)])["already"] == 1 and numbers(pit.path) == ["1"]


def test_a_sheet_with_no_times_is_not_recorded_while_the_log_that_may_have_it_is_missing(pit):
    undated = [{key: cell for key, cell in row(1).items() if key != "time"}]
    recorded(pit, undated)
    old, pit.path = pit.path, pit.path.parent / "moved" / "next.db"
    pit.path.parent.mkdir()
    rollover(old, pit.path, sign_in=lambda *_: "admin", recover=None)
    old.rename(old.with_name("archived"))
    assert recorded(pit, undated, status=2)["findings"] == [(2, "log_missing")] and not starts(pit.path)


def test_a_prize_is_of_the_logs_meter_and_is_not_paid_again_on_approval(pit):
    rows = [row(1, jackpot="1", net="49"), row(2, player=ROYAL, jackpot="1", meter="10000", net="12009")]
    said = run(*arguments(pit, rows), env=ENV).stdout
    assert "move the log's meter" in said and "The prize of main-2 waits for a manager, as A1." in said
    pit.reopen()
    pit.floor.office.approve("manager2", "A1")
    assert mispayments(pit) == [("main-2", 1, "anonymous", "1.40")]  # the two bets that reached the meter


@pytest.mark.parametrize(
    ("rules", "cells"),
    [
        (
            "ultimate-texas-holdem",
            {"player": "As Ad", "dealer": "Ks Kd", "board": "2c 7h 9d Jc 4s", "decision": "2x", "net": "30"},
        ),
        (
            "mississippi-stud",
            {"player": "4s 9h", "dealer": "", "board": "Kc", "decision": "1x fold", "net": "-20"},
        ),
        ("caribbean-exchange", {"player": "2s 5h 7d 5c Qs", "after exchange": TWO_PAIR, "net": "40"}),
    ],
)
def test_other_games_are_recorded_once_and_due_what_they_were_reconciled_to(tmp_path, rules, cells):
    with Casino(tmp_path) as casino:
        casino.approve_rules("main", by_hand(rules))
    assert [recorded(casino, [row(1, **cells)])["new"] for _ in range(2)] == [1, 0]
    casino.reopen()
    with casino:
        assert mispayments(casino) == []


@pytest.mark.parametrize("live", [True, False])
def test_a_repeat_after_a_rollover_finds_its_rounds_in_the_earlier_log(pit, live):
    recorded(pit, NIGHT, status=1)
    new = pit.path.with_name("next.db")
    if live:
        pit.reopen()
        roll_over_live(pit.floor, "admin", new)
        pit.close()
    else:
        rollover(pit.path, new, sign_in=lambda *_: "admin", recover=None)
    pit.path = new
    assert recorded(pit, [NIGHT[2] | {"croupier": "C9"}], status=2)["findings"] == [(2, "differs_from_log")]
    assert recorded(pit, [*NIGHT, row(4)], status=1)["already"] == 3 and numbers(new) == ["4"]


@pytest.mark.parametrize("count", [600, pytest.param(6000, marks=pytest.mark.slow)])
def test_a_killed_command_is_taken_up_again_and_no_commit_holds_more_than_a_batch(pit, count):
    typed = arguments(pit, [row(number, number / 10) for number in range(1, count + 1)])
    pit.reopen()
    sizes, journal = [], pit.floor.journal
    with Served(pit.floor):
        command = subprocess.Popen([HOUSEBOOK, *typed], env=os.environ | ENV)
        journal.on_commit_timed = lambda _: sizes.append(journal.store.size)
        journal_add = journal.add

        def add(entry):
            journal_add(entry)
            if isinstance(entry, RoundStarted) and entry.round == f"main-{count * 3 // 4}":
                command.kill()
                command.wait()
                journal.add = journal_add
                raise OSError("the service goes too, in the middle of a round")

        journal.add = add
        eventually(lambda: command.poll() is not None, 300)
        before = journal.transact(lambda: journal.state.rounds["main"])
        done = one_json(*typed, env=ENV)["recording"]
    assert 0 < before == done["already"] == count - done["new"] < count
    assert max(later - earlier for earlier, later in pairwise(sizes)) == 3 * BATCH_ROUNDS
    assert numbers(pit.path) == [str(number) for number in range(1, count + 1)]
    assert read(pit.path, lambda log: log.head.size) == sizes[-1]


def test_a_manager_records_from_the_console_and_an_auditor_cannot(pit):
    pit.reopen()
    with Served(pit.floor) as served:

        def send(user, action):
            browser = served.browser(user)
            page = browser.get("/reconcile").text
            assert ("Record the rounds" in page) == (user == "manager1")
            fields = {"csrf": page.partition('name="csrf" value="')[2].partition('"')[0], "table": "main"}
            files = {"file": ("night.csv", as_csv(table_of(NIGHT)))}
            return browser.post(
                "/reconcile", data=fields | {"action": action}, files=files, follow_redirects=True
            )

        assert send("auditor", "record").json()["error"]["code"] == "wrong_role"
        assert "This would record 3 rounds at main" in send("manager1", "try").text and not starts(pit.path)
        assert "Recorded 3 rounds at main, as main-1 to main-3." in send("manager1", "record").text
        assert "Nothing new to record at main. Already in the log: 3." in send("manager1", "record").text


@pytest.mark.parametrize(
    ("written", "read_as"),
    [
        ("3/14/2026 12:05 AM", "2026-03-14 00:05:00"),
        ("14 March 2026 10:05:09 p.m.", "2026-03-14 22:05:09"),
        ("14.03.2026 22:05 Uhr", "2026-03-14 22:05:00"),
        ("14.03.2026 24:00", "2026-03-15 00:00:00"),
        ("2026-03-14T22:05:09.5+02:00", "2026-03-14 22:05:09.5+02:00"),
        ("2026-03-14 22:05 GMT+2", "2026-03-14 22:05:00+02"),
        ("2026-03-14 22:05 EST", "2026-03-14 22:05:00EST"),
        ("46095.5", "2026-03-14 12:00:00"),
    ],
)
def test_a_time_keeps_its_half_of_the_day_and_its_zone(written, read_as):
    assert in_full(written, None) == read_as


@pytest.mark.parametrize(
    "written",
    ["2026-03-011 22:05", "12026-03-01 22:05", "2026-03-01:22:05", "2026-02-30: 22:05", "9999-12-31 24:00"],
)
def test_a_mistyped_date_is_refused_and_not_read_as_a_nearby_one(written):
    with pytest.raises(Refusal) as refused:
        in_full(written, None)
    assert refused.value.code == "bad_time"


@pytest.mark.parametrize("time", ["last night", at(1), "2026-02-30T12:00:00.000Z"])
def test_a_batch_with_a_time_that_is_no_stamp_is_refused_and_fails_no_other_request(pit, time):
    recorded(pit, [row(1)])
    pit.reopen()
    again = SheetRound(given(dealt_at=time, number="1"), (), None, (2,))
    batch, journal = msgspec.Raw(msgspec.json.encode([again])), pit.floor.journal
    other = journal.enqueue(lambda: "answered")
    with pytest.raises(Refusal) as refused:
        take_batch(pit.floor, "manager1", "main", batch, write=True)
    journal.flush()
    assert (refused.value.code, other.result()) == ("invalid_request", "answered")


def test_a_slipped_decimal_point_stops_the_file_at_its_row_unless_it_has_a_reason(pit):
    rows = [row(1), row(2, box=5, net="5000"), row(2, box=2, player=FLUSH, net="110")]
    for options in ((), ("--dry-run",)):
        done = recorded(pit, rows, *options, status=2)
        assert done["findings"] == [(3, "overpaid"), (3, "unlikely_payment")] and not starts(pit.path)
    rows[1]["irregular"] = "Wrong chips"
    assert recorded(pit, rows, status=1)["new"] == 2
