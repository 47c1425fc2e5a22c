"""A complaint's life: in one log, under retries, across rollovers, and against a forger."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from housebook.audit.chain.reader import Logs, read_chain
from housebook.audit.controls.complaints import status_of
from housebook.audit.disputes import complaints
from housebook.audit.log.entries import AdjustmentProposed
from housebook.audit.log.reader import Log
from housebook.audit.verification.verify import verify_logs
from housebook.engine.errors import Refusal
from housebook.floor.live_rollover import roll_over_live
from housebook.reports import build
from support.by_hand import by_hand, record, seat
from support.casino import Casino, entries_of, signed_in
from support.chains import back_up, origin_of, out_of_sight, roll
from support.commands import one_json, run, run_json
from support.forgery import codes, first, forging, tamper
from support.refusals import refused, refused_unchanged
from support.reports import report, rows, totals

DAY = 86_400


@pytest.fixture
def casino(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        casino.play(4, seats=2)
        yield casino


def complain(casino, round="main-1", seat=1, **more):
    return casino.floor.complaints.open("auditor", round, seat, "payout", **more).complaint.opened.complaint


def uphold(casino, name="K1", amount="25", **more):
    return casino.floor.complaints.decide("auditor", name, "upheld", "It froze", amount, **more)


def reject(casino, name="K1", **more):
    return casino.floor.complaints.decide("auditor", name, "rejected", "Paid rightly", **more)


def shown(casino, name="K1"):
    return one_json("complaint", "show", name, "--db", casino.path)


def adjustments(path):
    return [it for it in entries_of(path) if isinstance(it, AdjustmentProposed)]


def test_upholding_proposes_an_adjustment_that_another_manager_must_approve(casino):
    complain(casino, seat=2, reference="ZD-7")
    casino.floor.complaints.decide("manager1", "k1", "upheld", "It froze", "25")
    (made,) = adjustments(casino.path)
    assert (made.round, made.seat, made.amount, made.by) == ("main-1", 2, 2500, "manager1")
    assert made.reason == "Complaint K1 is upheld: It froze"
    assert (shown(casino)["status"], shown(casino)["closed"]) == ("awaiting_approval", None)
    with refused_unchanged(casino, "own_proposal"):
        casino.floor.office.approve("manager1", "A1")
    casino.clock.advance(60)
    casino.floor.office.approve("manager2", "A1")
    found = shown(casino)
    assert (found["status"], found["closed"]) == ("upheld", "2026-03-01T12:01:04.000Z")
    assert found["decisions"][0]["adjustment"]["decided_by"] == "manager2"
    assert casino.floor.state.complaints == {} and codes(casino.path) == set()


@pytest.mark.parametrize("how, fate", [("reject", "rejected"), ("cancel", "cancelled")])
def test_it_is_open_again_if_its_adjustment_falls_and_keeps_its_due_date(casino, how, fate):
    complain(casino)
    uphold(casino, request_id="once")
    getattr(casino.floor.office, how)("manager1", "A1", "Too much")
    assert status_of(uphold(casino, request_id="once").complaint) == "open"  # a late retry proposes nothing
    uphold(casino, amount="5")
    found = shown(casino)
    assert [it["adjustment"]["status"] for it in found["decisions"]] == [fate, "pending"]
    assert found["due"] == "2026-03-12T05:00:00.000Z" and len(adjustments(casino.path)) == 2
    assert codes(casino.path) == set()


@pytest.mark.parametrize("request_id", ["same", None])
def test_many_who_uphold_at_once_propose_one_adjustment(casino, request_id):
    complain(casino)

    def attempt(_):
        try:
            return status_of(uphold(casino, request_id=request_id).complaint)
        except Refusal as refusal:
            return refusal.code

    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(attempt, range(6)))
    assert answers.count("awaiting_approval") == (6 if request_id else 1)
    assert set(answers) <= {"awaiting_approval", "complaint_decided"} and len(adjustments(casino.path)) == 1


def test_a_commit_that_fails_leaves_neither_half(casino, monkeypatch):
    complain(casino)

    def full(_):
        raise OSError("no space left")

    monkeypatch.setattr(casino.floor.journal.store, "commit", full)
    with refused("write_failed"):
        uphold(casino, request_id="once")
    assert (adjustments(casino.path), shown(casino)["status"]) == ([], "open")
    uphold(casino, request_id="once")
    assert len(adjustments(casino.path)) == 1


def test_bad_input_is_refused_and_nothing_is_written(casino):
    complain(casino)
    complain(casino, stuck := casino.start())
    reject(casino, complain(casino, "main-3"))
    desk = casino.floor.complaints
    for code, act in [
        ("complaint_open", lambda: complain(casino)),
        ("no_such_round", lambda: complain(casino, "main-99")),
        ("no_such_round", lambda: complain(casino, "what?")),
        ("no_such_seat", lambda: complain(casino, seat=3)),
        ("unknown_origin", lambda: complain(casino, origin="housebook/elsewhere")),
        ("time_passed", lambda: complain(casino, "main-2", due="2026-02-28")),
        ("bad_time", lambda: complain(casino, "main-2", due="soon")),
        ("bad_reference", lambda: complain(casino, "main-2", reference="You cheated me")),
        ("bad_reference", lambda: complain(casino, "main-2", reference="someone@example.com")),
        ("bad_category", lambda: desk.open("auditor", "main-2", 1, "I was robbed")),
        ("wrong_role", lambda: desk.open("dealer", "main-2", 1, "payout")),
        ("wrong_role", lambda: desk.decide("admin", "K1", "rejected", "No")),
        ("bad_reason", lambda: desk.decide("auditor", "K1", "rejected", " ")),
        ("bad_amount", lambda: uphold(casino, amount="0")),
        ("bad_amount", lambda: uphold(casino, amount="-5")),
        ("bad_amount", lambda: uphold(casino, amount="1.001")),
        ("bad_amount", lambda: reject(casino, amount="5")),
        ("round_open", lambda: uphold(casino, "K2")),
        ("complaint_decided", lambda: uphold(casino, "K3")),
        ("no_such_complaint", lambda: uphold(casino, "K4")),
        ("no_such_complaint", lambda: uphold(casino, "A1")),
    ]:
        with refused_unchanged(casino, code):
            act()
    casino.finish(stuck)
    assert status_of(uphold(casino, "K2").complaint) == "awaiting_approval"


def test_upholding_settles_a_mispayment_at_a_table_that_is_dealt_by_hand(casino):
    casino.approve_rules("pit", by_hand())
    casino.clock.advance(60)
    record(casino, seat(paid="1"), table="pit")
    (owed,) = casino.floor.state.mispayments()
    uphold(casino, complain(casino, "pit-1"), owed.money.text(owed.owed))
    casino.floor.office.approve("manager1", "A1")
    assert casino.floor.state.mispayments() == [] and shown(casino)["status"] == "upheld"


def test_complaints_go_on_across_restarts_and_rollovers_that_reuse_round_ids(casino, tmp_path):
    logs, old = [casino.path], origin_of(casino.path)
    reject(casino, complain(casino, "main-3"))
    complain(casino)
    uphold(casino, complain(casino, "main-2"))
    casino.reopen()
    logs.append(roll(casino, tmp_path / "b.db"))
    casino.play(1)
    with refused("complaint_open"):
        complain(casino, origin=old)
    with refused("no_such_seat"):
        complain(casino, "main-4", 3, origin=old)
    with refused("complaint_decided"):
        reject(casino)
    assert (complain(casino), complain(casino, "main-4", 2, origin=old)) == ("K4", "K5")
    casino.floor.office.approve("manager1", "A1")
    logs.append(roll(casino, tmp_path / "c.db"))
    uphold(casino, "K2")
    assert [(it.round, it.origin) for it in adjustments(casino.path)] == [("main-1", old)]

    listed = run_json("complaint", "list", "--chain", "--db", casino.path)
    waiting = {"K2": "awaiting_approval", "K4": "open", "K5": "open"}
    assert {it["id"]: it["status"] for it in listed} == {"K1": "rejected", "K3": "upheld", **waiting}
    assert len(listed) == 5 and all(it == shown(casino, it["id"]) for it in listed)
    assert [it["id"] for it in run_json("complaint", "list", "--open", "--db", logs[0])] == list(waiting)
    paged, after = [], None
    for _ in listed:
        found, after = read_chain(Logs(tuple(logs)), lambda it, at=after: complaints.page(it, "all", 1, at))
        paged.append(found[0].complaint.opened.complaint)
    assert (paged, after) == ([it["id"] for it in reversed(listed)], None)

    (told,) = one_json("replay", "main-1", "--origin", old, "--db", casino.path)["complaints"]
    assert (told["id"], told["status"]) == ("K2", "awaiting_approval")
    reported = rows(report("complaints", casino.path, "--chain"), "complaints")
    assert sorted((it["id"], it["status"], it["origin"]) for it in listed) == [
        (it["id"], it["status"], it["origin"]) for it in reported
    ]
    casino.close()
    verdicts = verify_logs(logs)
    assert all(it.ok for it in verdicts) and not [found for it in verdicts for found in it.warnings]


def test_a_retry_after_a_live_rollover_is_answered_and_does_nothing(casino):
    complain(casino, request_id="first")
    reject(casino, complain(casino, "main-2"), request_id="no")
    uphold(casino, request_id="yes")
    roll_over_live(casino.floor, "admin")
    size = casino.floor.journal.store.size
    assert complain(casino, request_id="first") == "K1"
    assert status_of(uphold(casino, request_id="yes").complaint) == "awaiting_approval"
    assert status_of(reject(casino, "K2", request_id="no").complaint) == "rejected"
    assert casino.floor.journal.store.size == size


def test_a_complaint_whose_log_was_away_is_taken_and_verify_warns_if_it_was_wrong(casino, tmp_path):
    old, origin = casino.path, origin_of(casino.path)
    roll(casino, tmp_path / "b.db")
    with out_of_sight(old):
        complain(casino, seat=5, origin=origin)
    casino.close()
    assert [it.code for it in verify_logs([old, casino.path])[1].warnings] == ["no_such_seat"]
    assert "complaint_not_checked" in [it.code for it in verify_logs([casino.path])[0].warnings]


def test_a_restore_says_which_complaints_it_lost_and_which_may_have_been_decided(casino, tmp_path):
    complain(casino)
    backup = back_up(casino, tmp_path / "backups" / "early.db")
    casino.clock.advance(60)
    uphold(casino)
    complain(casino, "main-2")
    roll(casino, tmp_path / "b.db", source=backup)
    casino.clock.advance(60)
    complain(casino, "main-3", origin=casino.floor.state.earlier_logs[0])
    listed = run_json("complaint", "list", "--chain", "--db", casino.path)
    assert [(it["id"], it["round"], it["carried_over"], it["across_gap"]) for it in listed] == [
        ("K2", "main-2", False, False),
        ("K1", "main-1", True, True),
        ("K2", "main-3", True, False),
    ]


def test_the_report_has_each_as_it_stood_at_the_end_of_the_period(casino):
    for round in ("main-1", "main-2", "main-3"):
        complain(casino, round, due="2026-03-02")
    reject(casino)
    casino.clock.advance(2 * DAY)
    uphold(casino, "K2")
    casino.clock.advance(DAY)
    casino.floor.office.approve("manager1", "A1")

    def on(day):
        found = rows(report("complaints", casino.path, "--day", day), "complaints")
        return [(it["id"], it["status"], it["timing"]) for it in found]

    assert on("2026-02-28") == []
    assert on("2026-03-01") == [
        ("K1", "rejected", "in time"),
        *((k, "open", "not yet due") for k in ("K2", "K3")),
    ]
    assert on("2026-03-03") == [("K2", "awaiting_approval", "overdue"), ("K3", "open", "overdue")]
    assert on("2026-03-04") == [("K2", "upheld", "late"), ("K3", "open", "overdue")]
    casino.reopen()  # so that a later day starts from a snapshot
    assert on("2026-03-09") == [("K3", "open", "overdue")]
    whole = report("complaints", casino.path)
    assert totals(whole, "adjustments")[0]["approved"] == "25.00"
    counts = totals(whole, "summary")[0]
    assert [counts[it] for it in ("count", "open", "upheld", "rejected", "overdue", "late")] == [
        3,
        1,
        1,
        1,
        1,
        1,
    ]
    events = [it.kind for it in build(casino.path, "events").figures.events if "complaint" in it.kind]
    assert events == ["complaint.opened"] * 3 + ["complaint.decided"] * 2
    for format in ("txt", "csv", "html"):
        assert "overdue" in run("report", "complaints", "--db", casino.path, "--format", format).output


def test_a_statement_has_its_own_seats_complaints_and_none_of_the_staffs_words(casino, tmp_path):
    reject(casino, complain(casino, reference="ZD-7"), player_note="A pair pays even money")
    uphold(casino, complain(casino, seat=2))

    def page(seat, lang="en"):
        asked = "main-1", "--seat", seat, "--lang", lang, "--db", casino.path, "-o", tmp_path / "s.html"
        run("dispute", "statement", *asked)
        return (tmp_path / "s.html").read_text("utf-8")

    assert all(it in page(1) for it in ("Complaint K1 was", "It was rejected on", "A pair pays even money"))
    assert not any(it in page(1) for it in ("Complaint K2", "Paid rightly", "ZD-7"))
    assert "being looked into" in page(2) and "upheld" not in page(2) and "It froze" not in page(2)
    casino.floor.office.approve("manager1", "A1")
    assert "stattgegeben" in page(2, "de")
    assert "K1, about seat 1 of main-1: rejected." in run("replay", "main-1", "--db", casino.path).output


def _second_adjustment(entries):
    made, decided = first(entries, "adjustment.proposed"), first(entries, "complaint.decided")
    entries += [made | {"change": "A2"}, decided | {"adjustment": "A2"}]


def _adjustment_of_another(entries):
    entries.append(first(entries, "complaint.decided") | {"complaint": "K2"})


FORGERIES = [
    ("complaint_decided", _second_adjustment),
    ("complaint_adjustment", _adjustment_of_another),
    ("complaint_adjustment", lambda it: it.remove(first(it, "adjustment.proposed"))),
    ("complaint_adjustment", lambda it: first(it, "adjustment.proposed").update(seat=2)),
    ("complaint_adjustment", lambda it: first(it, "adjustment.proposed").update(by="manager1")),
    ("complaint_adjustment", lambda it: first(it, "complaint.decided").update(outcome="rejected")),
    ("complaint_number", lambda it: it.remove(first(it, "complaint.opened"))),
    ("complaint_open", lambda it: first(it, "complaint.opened", complaint="K2").update(round="main-1")),
    ("no_such_seat", lambda it: first(it, "complaint.opened", complaint="K2").update(seat=3)),
    ("no_such_round", lambda it: first(it, "complaint.opened", complaint="K2").update(round="main-9")),
    ("time_passed", lambda it: first(it, "complaint.opened").update(due="2026-01-01T00:00:00.000Z")),
    ("wrong_role", lambda it: first(it, "complaint.opened").update(by="dealer")),
    ("unreadable_entry", lambda it: first(it, "complaint.opened").update(reference="two words", v=1)),
]


def test_verify_catches_a_forger_who_holds_the_key(casino, tmp_path):
    complain(casino)
    complain(casino, "main-2")
    uphold(casino)
    casino.close()
    sound = shutil.copyfile(casino.path, tmp_path / "sound")
    assert codes(casino.path) == set()
    for code, forge in FORGERIES:
        shutil.copyfile(sound, casino.path)
        with forging(casino.path, renumber=True) as entries:
            forge(entries)
        assert code in codes(casino.path)


def test_a_rollover_cannot_drop_an_open_complaint(casino, tmp_path):
    old = casino.path
    complain(casino)
    roll(casino, tmp_path / "b.db")
    casino.close()
    with forging(casino.path) as entries:
        del entries[1]["carried"]["complaints"]
    assert [it.code for it in verify_logs([old, casino.path])[1].findings] == ["carried_mismatch"]


def test_a_complaint_that_was_deleted_with_sql_is_damage_and_not_an_empty_list(casino):
    reject(casino, complain(casino))
    casino.close()
    tamper(casino.path, "DELETE FROM entries WHERE kind = 'complaint.opened'")
    assert "There are no" not in run("complaint", "list", "--db", casino.path, status=1).output


def test_a_page_and_a_decision_read_no_more_entries_after_many_complaints(casino, monkeypatch):
    read, proved = [], Log.proved
    monkeypatch.setattr(Log, "proved", lambda log, row: read.append(row.seq) or proved(log, row))

    def cost():
        read.clear()
        reject(casino, complain(casino, "main-2"))
        assert len(read_chain(casino.path, lambda it: complaints.page(it, "all", 3, None))[0]) == 3
        return len(read)

    costs = []
    for count in (5, 60):
        casino.floor.journal.transact(lambda n=count: [reject(casino, complain(casino)) for _ in range(n)])
        costs.append(cost())
    assert 0 < costs[1] <= costs[0]


def test_the_command_makes_staff_say_whether_money_moves_and_warns_that_a_reason_is_kept(casino):
    complain(casino)
    casino.close()
    user, env = signed_in("auditor")

    def decide(*options, status=2):
        asked = "K1", "--reason", "Why", "--db", casino.path, *user, *options
        return run("complaint", "decide", *asked, env=env, status=status)

    assert "--uphold or --reject" in decide().stderr
    assert "--amount or --no-adjustment" in decide("--uphold").stderr
    done = decide("--uphold", "--no-adjustment", status=0)
    assert "main-1: upheld." in done.stdout and "kept for ever" in done.stderr
    assert adjustments(casino.path) == []
