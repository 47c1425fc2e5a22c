"""What the reports count, and in which period."""

import json
import pickle
import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest

from housebook.audit.controls import snapshots
from housebook.audit.log.reader import read
from housebook.floor.rollover import rollover
from housebook.present.reports import as_json
from housebook.reports import NAMES, build, build_all, scan
from support.casino import Casino, Clock, played
from support.commands import run
from support.reports import JACKPOT, busy_casino, easy_jackpot, report, rows, totals
from support.rule_files import PAYTABLE, in_place, rules_of

# Worked out by hand: Malta's clocks go forward at 02:00 on 29 March 2026.
DAYS = {
    "2026-03-27": ("2026-03-27T05:00:00.000Z", "2026-03-28T05:00:00.000Z"),
    "2026-03-28": ("2026-03-28T05:00:00.000Z", "2026-03-29T04:00:00.000Z"),
    "2026-03-29": ("2026-03-29T04:00:00.000Z", "2026-03-30T04:00:00.000Z"),
    None: ("0", "9"),
}


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(snapshots, "EVERY", 100)  # so that later days start from a snapshot
        return busy_casino(tmp_path_factory.mktemp("busy"))


def sql(path, query, *values):
    with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as db:
        return db.execute(query, values).fetchall()


def units(text):
    return int(text.replace(".", ""))


def filters(day, table=None):
    return [*(["--day", day] if day else []), *(["--table", table] if table else [])]


@pytest.mark.parametrize("table", [None, "main"])
@pytest.mark.parametrize("day", DAYS)
def test_performance_equals_sums_in_plain_sql(log, day, table):
    result = report("performance", log, *filters(day, table))
    for section, key, column in (
        ("summary", "currency", "currency"),
        ("paytables", "rules_hash", "rules_hash"),
        ("tables", "table", "table_name"),
    ):
        expected = sql(
            log,
            f"""SELECT {column},
                count(DISTINCT round) FILTER (WHERE outcome <> 'void'),
                sum(stake_units * (outcome <> 'void')), sum((stake_units + net_units) * (outcome <> 'void')),
                count(DISTINCT round) FILTER (WHERE outcome = 'void'),
                sum(stake_units * (outcome = 'void')), sum(net_units * (outcome = 'void')), -sum(net_units)
            FROM wagers WHERE ended >= ? AND ended < ? AND table_name LIKE ? GROUP BY 1""",
            *DAYS[day],
            table or "%",
        )
        found = {}
        for row in rows(result, section):
            names = ("rounds", "wagered", "won", "voids", "voided", "paid_on_voids", "house_win")
            figures = [units(str(row[name])) for name in names]
            found[row[key]] = [a + b for a, b in zip(figures, found.get(row[key], [0] * 7), strict=True)]
        assert expected
        assert found == {name: figures for name, *figures in expected}
    whole = [{key: row[key] for key in totals(result, "days")[0]} for row in rows(result, "summary")]
    assert whole == totals(result, "days") == totals(result, "tables") == totals(result, "paytables")


@pytest.mark.parametrize("day", DAYS)
def test_the_jackpot_balances_and_equals_sums_in_plain_sql(log, day):
    result = report("jackpots", log, *filters(day))
    (meter,) = rows(result, "summary")
    opening, contributions, house, prizes, closing = (
        units(meter[key]) for key in ("opening", "contributions", "house", "prizes", "closing")
    )
    assert opening + contributions + house == prizes + closing
    bets = sql(
        log,
        """SELECT round, seat, net_units + stake_units * (outcome <> 'void'),
            stake_units * (outcome <> 'void')
        FROM wagers WHERE name = 'jackpot' AND ended >= ? AND ended < ?""",
        *DAYS[day],
    )
    wins = {(win["round"], win["seat"], units(win["prize"])) for win in rows(result, "wins")}
    assert wins == {bet[:3] for bet in bets if bet[2]} != set()
    assert prizes == sum(bet[2] for bet in bets) == units(totals(result, "wins")[0]["prize"])
    assert units(totals(result, "tables")[0]["staked"]) == sum(bet[3] for bet in bets)


def test_each_days_meter_opens_where_the_day_before_closed(log):
    days = ["2026-03-27", "2026-03-28", "2026-03-29", "2026-03-30"]
    results = [report("jackpots", log, "--day", day) for day in days]
    meters = [rows(result, "summary")[0] for result in results]
    assert [meter["opening"] for meter in meters] == ["0.00"] + [meter["closing"] for meter in meters[:-1]]
    assert [result["no_activity"] for result in results] == [False, False, False, True]


def test_wins_in_one_round_are_listed_in_the_order_paid(tmp_path):
    path = played(tmp_path / "t.db", easy_jackpot(), 15, seats=7, side_bets=JACKPOT)
    order = ["pair", "two_pair"]
    by_round = {}
    for win in rows(report("jackpots", path), "wins"):
        rank = order.index(win["category"]) if win["category"] in order else 2
        by_round.setdefault(win["round"], []).append((rank, win["seat"]))
    assert all([rank for rank, _ in wins] == sorted(rank for rank, _ in wins) for wins in by_round.values())
    assert any(wins != sorted(wins, key=lambda win: win[1]) for wins in by_round.values())


def test_one_table_still_sees_the_whole_meter_that_it_shares(log):
    side = report("jackpots", log, "--table", "side")
    assert rows(side, "summary") == rows(report("jackpots", log), "summary")
    assert {win["round"].split("-")[0] for win in rows(side, "wins")} == {"side"}
    assert rows(report("jackpots", log, "--table", "yen"), "summary") == []


@pytest.mark.parametrize("day", DAYS)
def test_voids_equal_sums_in_plain_sql(log, day):
    result = report("voids", log, *filters(day))
    expected = sql(
        log,
        """SELECT round, sum(stake_units), sum(net_units) FROM wagers
        WHERE outcome = 'void' AND ended >= ? AND ended < ? GROUP BY round ORDER BY ended""",
        *DAYS[day],
    )
    assert [(v["round"], units(v["returned"]), units(v["paid"])) for v in rows(result, "voids")] == expected
    assert units(totals(result, "voids")[0]["returned"]) == sum(void[1] for void in expected)
    assert {(v["by"], v["reason"]) for v in rows(result, "voids")} == {
        ("manager1", "A card fell off the table")
    }


def test_an_adjustment_counts_on_the_day_it_is_approved(log):
    first, second = (report("voids", log, "--day", day) for day in ("2026-03-27", "2026-03-28"))
    assert [(a["id"], a["status"], a["adjusted"]) for a in rows(first, "adjustments")] == [
        ("A1", "pending", "0")
    ]
    assert [(a["id"], a["status"], a["adjusted"]) for a in rows(second, "adjustments")] == [
        ("A1", "approved", "-300"),
        ("A2", "pending", "0"),
    ]
    yen = rows(report("performance", log), "summary")[0]
    assert (yen["currency"], yen["adjustments"]) == ("JPY", "-600")
    assert int(yen["adjusted_house_win"]) == int(yen["house_win"]) + 600


@pytest.mark.parametrize(
    ("day", "first", "last"),
    [
        ("2026-03-28", "2026-03-28T05:00:00.000Z", "2026-03-29T03:59:59.999Z"),
        ("2026-10-24", "2026-10-24T04:00:00.000Z", "2026-10-25T04:59:59.999Z"),
    ],
)
def test_a_gaming_day_of_23_or_25_hours_holds_its_rounds_to_the_millisecond(tmp_path, day, first, last):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        for ms, ante in (
            (Clock(first).ms - 1, 500),
            (Clock(first).ms, 600),
            (Clock(last).ms, 700),
            (Clock(last).ms + 1, 800),
        ):
            casino.clock.ms = ms
            casino.play(every=0, ante=ante, player="always-bet")
    assert rows(report("performance", casino.path, "--day", day), "summary")[0]["wagered"] == "39.00"
    days = rows(report("performance", casino.path), "days")
    assert [row["wagered"] for row in days] == ["15.00", "39.00", "24.00"]
    assert days[1]["day"] == day


def test_a_past_days_reports_never_change(tmp_path):
    def sections():
        return [as_json(one)["sections"] for one in build_all(casino.path, day="2026-03-01")]

    with Casino(tmp_path) as casino:
        office = casino.floor.office
        casino.approve_rules(rules=easy_jackpot())
        casino.play(3, side_bets=JACKPOT)
        office.adjust("auditor", "main-1", 1, "5", "Short")
        office.propose("manager1", rules_of("seats: 2"), (), ["main"], "Fewer seats")
        overnight = casino.start(side_bets=JACKPOT)
        before = sections()
        casino.clock.advance(86_400)
        casino.floor.tables.void("manager1", overnight, "Left overnight")
        office.approve("manager2", "A1")
        office.approve("manager2", "C2")
        casino.play(2)
    assert sections() == before
    (next_day,) = rows(report("performance", casino.path, "--day", "2026-03-02"), "summary")
    assert (next_day["rounds"], next_day["voids"]) == (2, 1)
    assert "not counted: main-4" in before[0]["summary"]["note"]
    assert rows(report("voids", casino.path, "--day", "2026-03-02"), "voids")[0]["round"] == "main-4"


def test_a_clock_that_goes_back_loses_no_round_and_is_an_event(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules(rules=easy_jackpot())
        for seconds, rounds in ((0, 2), (86_400, 3), (-86_400, 4), (86_400, 5)):
            casino.clock.advance(seconds)
            casino.play(rounds, side_bets=JACKPOT)
    days = ("2026-03-01", "2026-03-02")
    assert [
        rows(report("performance", casino.path, "--day", day), "summary")[0]["rounds"] for day in days
    ] == [6, 8]
    for day in days:
        assert "clock.went_back" in {
            e["kind"] for e in rows(report("events", casino.path, "--day", day), "events")
        }
    meters = report("jackpots", casino.path, "--day", days[0])["sections"]["summary"]
    account = {key: Decimal(meters["rows"][0][key]) for key in meters["totals"][0] if key != "currency"}
    moved = (
        account["closing"]
        + account["prizes"]
        - account["opening"]
        - account["contributions"]
        - account["house"]
    )
    assert not moved or f"moved main by {moved} USD" in meters["note"]


def test_theoretical_return_names_both_bases_and_shows_what_a_cap_costs(tmp_path):
    path = played(tmp_path / "t.db", "caribbean-stud-progressive", 1)
    least, greatest, jackpot = rows(report("performance", path), "theory")
    # The published figures for the standard game.
    assert (round(least["return_per_ante"], 4), round(least["return_per_wagered"], 4)) == (0.9478, 0.9744)
    assert (least["stake"], greatest["stake"], least["basis"]) == ("5.00", "100.00", "best play, exact")
    assert greatest["return_per_ante"] < least["return_per_ante"]
    assert least["pays"].startswith("royal flush 100 to 1; straight flush 50 to 1")
    assert (jackpot["wager"], jackpot["return_per_ante"]) == ("jackpot", None)


def test_a_change_shows_who_when_why_and_each_value(tmp_path):
    with Casino(tmp_path) as casino:
        office = casino.floor.office
        casino.approve_rules()
        casino.clock.advance(86_400)
        office.propose("manager1", rules_of("seats: 3"), (), ["main"], "Try it")
        office.reject("manager2", "C2", "Too few")
        office.propose("manager2", rules_of(in_place(PAYTABLE)), (), ["main"], "High rollers")
        casino.clock.advance(60)
        office.approve("manager1", "C3")
    result = report("changes", casino.path, "--day", "2026-03-02")
    rejected, applied = rows(result, "changes")
    assert (rejected["status"], rejected["withdrawn_by"], rejected["remark"]) == (
        "rejected",
        "manager2",
        "Too few",
    )
    assert {key: value for key, value in applied.items() if value} == {
        "id": "C3",
        "tables": ["main"],
        "status": "applied",
        "proposed": "2026-03-02T12:00:00.000Z",
        "proposed_by": "manager2",
        "reason": "High rollers",
        "approved": "2026-03-02T12:01:00.000Z",
        "approved_by": "manager1",
        "in_force": "2026-03-02T12:01:00.000Z",
    }
    values = {(v["id"], v["setting"]): (v["before"], v["after"]) for v in rows(result, "values")}
    assert values["C3", "paytable.pays.royal_flush"] == ("100 to 1", "200 to 1")
    assert values["C2", "seats"] == (7, 3)
    assert totals(result, "summary") == [{"count": 2}]


def test_a_scheduled_change_is_reported_at_its_time_though_it_is_logged_later(tmp_path):
    def seen(day):
        changes, performance = map(
            as_json, build_all(casino.path, ["changes", "performance"], day=day, now=now)
        )
        live = [(one["change"], one["until"]) for one in rows(performance, "live")]
        return [(one["id"], one["status"]) for one in rows(changes, "changes")], live

    at, now, days = (
        "2026-03-02T10:00:00.000Z",
        "2026-04-01T00:00:00.000Z",
        ["2026-03-01", "2026-03-02", "2026-03-03"],
    )
    expected = [
        ([("C1", "applied"), ("C2", "scheduled")], [("C1", None)]),
        ([("C2", "applied")], [("C1", at), ("C2", None)]),
        ([], [("C2", None)]),
    ]
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        casino.approve_rules(rules=rules_of("seats: 2"), at=at)
        assert list(map(seen, days)) == expected
        casino.clock.advance(2 * 86_400)
        casino.play()
    assert list(map(seen, days)) == expected


def test_events_give_the_user_the_reason_and_the_value_before_and_after(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        casino.approve_rules("other")
        casino.clock.advance(86_400)
        staff, office = casino.floor.staff, casino.floor.office
        office.set_status("manager1", "main", "suspended", "Flood")
        office.set_status("manager1", "other", "closed", "Sold")
        staff.assign("admin", "dealer", ["main"])
        token, _ = staff.create_token("admin", "dealer")
        staff.revoke_token("admin", token)
        staff.disable("admin", "auditor", "Left")
    events = rows(report("events", casino.path, "--day", "2026-03-02", "--table", "main"), "events")
    assert [
        tuple(e[key] for key in ("kind", "by", "subject", "before", "after", "reason")) for e in events
    ] == [
        ("table.suspended", "manager1", "main", "open", "suspended", "Flood"),
        ("user.assigned", "admin", "dealer", "main, other", "main", None),
        ("token.created", "admin", f"{token} of dealer", None, "active", None),
        ("token.revoked", "admin", f"{token} of dealer", "active", "revoked", None),
        ("user.disabled", "admin", "auditor", "active", "disabled", "Left"),
    ]
    assert [
        one["table"] for one in rows(report("performance", casino.path, "--day", "2026-03-03"), "live")
    ] == ["main"]


def test_every_entry_outside_play_is_an_event(log):
    listed = {event["seq"] for event in rows(report("events", log), "events")}
    left_out = sql(
        log,
        "SELECT DISTINCT kind FROM entries WHERE seq NOT IN (SELECT value FROM json_each(?))",
        json.dumps(list(listed - {None})),
    )
    # An applied change is listed as its rules coming into force.
    assert {kind for (kind,) in left_out} == {
        "round.started",
        "round.decided",
        "round.settled",
        "rules.stored",
        "change.applied",
    }


def test_a_rollover_carries_the_meter_and_each_log_points_to_the_other(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules(rules=easy_jackpot())
        casino.play(5, side_bets=JACKPOT)
        casino.approve_rules(at=casino.clock.after(2 * 86_400))
    new = tmp_path / "next.db"
    rollover(casino.path, new, sign_in=lambda *_: "admin", recover=None, clock=casino.clock)
    old, later = (report("jackpots", path, "--day", "2026-03-01") for path in (casino.path, new))
    assert rows(later, "summary")[0]["opening"] == rows(old, "summary")[0]["closing"]
    assert later["log"]["origin"] in old["warnings"][0]
    assert old["log"]["origin"] in later["warnings"][0]
    assert rows(report("performance", new), "live")[0]["from"] == "2026-03-01T12:00:00.000Z"
    statuses = [rows(report("changes", path), "changes")[-1]["status"] for path in (casino.path, new)]
    assert statuses == ["scheduled", "applied"]


def test_a_period_that_has_not_ended_is_marked(log):
    running, over = (build(log, "voids", day="2026-03-28", now=now) for now in DAYS["2026-03-28"])
    assert "had not ended" in as_json(running)["warnings"][0]
    assert as_json(over)["warnings"] == []


def test_a_day_reads_only_its_own_stretch_and_needs_no_snapshot(log, tmp_path):
    made = build_all(log, day="2026-03-28")
    size = read(log, lambda opened: opened.head.size)
    assert 0 < made[0].source.read.start < made[0].source.read.stop < size
    bare = tmp_path / "bare.db"
    bare.write_bytes(log.read_bytes())
    with closing(sqlite3.connect(bare, isolation_level=None)) as db:
        db.execute("DELETE FROM snapshots")
    assert [one.figures for one in build_all(bare, day="2026-03-28")] == [one.figures for one in made]


def test_a_report_can_be_sent_to_another_process(log):
    made = build_all(log)
    assert [one.name for one in made] == list(NAMES)
    assert pickle.loads(pickle.dumps(made)) == made


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--from", "2026-03-29", "--to", "2026-03-27"], "reversed"),
        (["--from", "2026-10-25 02:30"], "comes twice"),
        (["--day", "28.03.2026"], "year first"),
        (["--day", "2026-03-28", "--to", "2026-03-29"], "not both"),
        (["--table", "mian"], "no table 'mian'"),
    ],
)
def test_a_wrong_filter_is_refused_and_writes_nothing(log, tmp_path, options, message):
    assert message in run("report", "voids", "--db", log, *options, "-o", tmp_path / "r.csv", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_list_past_the_limit_is_refused_and_never_cut_short(log, monkeypatch):
    monkeypatch.setattr(scan, "MAX_ROWS", 2)
    assert "shorter period" in run("report", "voids", "--db", log, status=2).stderr
