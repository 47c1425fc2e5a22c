"""Reports and compliance over a chain."""

import io
import zipfile
from decimal import Decimal

import openpyxl
import pytest
from msgspec.structs import replace

from housebook.audit.chain.reader import Logs
from housebook.audit.controls.state import State
from housebook.compliance.comply import ComplyOptions, comply
from housebook.compliance.evidence import gather_evidence
from housebook.compliance.profile import shipped_profile
from housebook.present.compliance.checks import facts
from housebook.present.compliance.pack import evidence_pack
from housebook.present.compliance.reply import compliance_json
from housebook.present.reports import MEDIA_TYPES, render
from housebook.reports import NAMES, build
from support.casino import Casino
from support.chains import dbs, roll
from support.commands import one_json, run


def rows(name, section, *paths, more=(), status=0):
    return one_json("report", name, *dbs(*paths), *more, status=status)["sections"][section]["rows"]


def balance(meter):
    paid_in = ("opening", "contributions", "house", "released", "changed", "in_gaps")
    return (
        sum(Decimal(meter.get(key, 0)) for key in paid_in)
        - Decimal(meter["prizes"])
        - Decimal(meter["closing"])
    )


def checked(*paths, **options):
    result = comply(
        Logs(paths), ComplyOptions(shipped_profile("gli-19"), now="2026-03-04T00:00:00.000Z", **options)
    )
    return result, {check.requirement.id: check.answer for check in result.checks}


def test_the_chains_takings_are_the_sum_of_its_logs(three):
    (whole,) = rows("performance", "summary", *three.paths[::-1], three.backup, three.paths[0])
    each = [row for path in three.paths for row in rows("performance", "summary", path)]
    assert (whole["rounds"], whole["voids"]) == (15, 3)
    for key in whole.keys() - {"currency"}:
        assert Decimal(whole[key]) == sum(Decimal(row[key]) for row in each), key


@pytest.mark.parametrize("name", NAMES)
def test_a_day_within_one_log_reads_as_that_log_does(three, name):
    def figures(*paths):
        sections = one_json("report", name, *dbs(*paths), "--from", "2026-03-03 14:00")["sections"]
        return {key: (len(it["rows"]), it["totals"]) for key, it in sections.items()}

    assert figures(*three.paths) == figures(three.paths[2])


def test_rules_that_outlive_a_rollover_and_a_change_that_waits_across_it_are_listed_once(three):
    live = build(Logs(tuple(three.paths)), "performance").figures.live
    assert [(it.table, it.until) for it in live] == [("main", None), ("vip", None)]
    assert [(it["id"], it["status"]) for it in rows("changes", "changes", *three.paths)] == [
        ("C1", "applied"),
        (three.waiting, "applied"),
    ]


def test_each_void_adjustment_and_event_names_its_log(three):
    assert [it["origin"] for it in rows("voids", "voids", *three.paths)] == three.origins
    assert [
        (it["id"], it["status"], it["round"], it["origin"])
        for it in rows("voids", "adjustments", *three.paths)
    ] == [(f"A{n}", "approved", "main-1", three.origins[0]) for n in (1, 2, 3)]
    each = [
        (it["kind"], origin)
        for path, origin in zip(three.paths, three.origins, strict=True)
        for it in rows("events", "events", path)
    ]
    assert [(it["kind"], it["origin"]) for it in rows("events", "events", *three.paths)] == each


def test_a_meter_balances_across_the_joints_and_across_a_missing_log(three):
    (whole,), each = (
        rows("jackpots", "summary", *three.paths),
        [rows("jackpots", "summary", it)[0] for it in three.paths],
    )
    assert (whole["opening"], whole["closing"], balance(whole)) == (each[0]["opening"], each[2]["closing"], 0)
    assert "in_gaps" not in whole
    (holed,) = rows("jackpots", "summary", *three.paths[::2])
    assert Decimal(holed["in_gaps"]) == Decimal(each[1]["closing"]) - Decimal(each[1]["opening"]) != 0
    assert balance(holed) == 0


def test_a_meter_that_was_changed_in_the_rollover_is_found(tmp_path, monkeypatch):
    def skimmed(state, honest=State.carried):
        meters = {key: replace(meter, amount=meter.amount - 1) for key, meter in state.meters.items()}
        return replace(honest(state), meters=meters)

    with Casino(tmp_path) as casino, monkeypatch.context() as patch:
        casino.approve_rules("main", "caribbean-stud-progressive")
        casino.play(side_bets={"jackpot": 100})
        patch.setattr(State, "carried", skimmed)
        paths = casino.path, roll(casino, tmp_path / "next.db")
    assert [it["code"] for it in one_json("report", "jackpots", *dbs(*paths), status=1)["findings"]] == [
        "meter_unbalanced"
    ]
    _, answers = checked(*paths)
    assert (answers["integrity"].status, answers["jackpot"].status) == ("fail", "fail")


@pytest.mark.parametrize("format", MEDIA_TYPES)
def test_a_missing_log_is_stated_at_the_top_in_every_format_and_is_never_no_activity(three, format):
    made = build(Logs(tuple(three.paths[::2])), "voids", day="2026-03-02")
    content = render(made, format)
    if format == "xlsx":
        text = str(list(openpyxl.load_workbook(io.BytesIO(content))["Report"].values))
    else:
        text = content.decode().rpartition("</style>")[2]
    assert text.index(three.origins[1]) < text.lower().index("operator") and "No Activity" not in text


def test_a_lost_tail_that_is_given_is_not_counted_and_that_is_said(restored):
    without, with_it = (
        one_json("report", "jackpots", *dbs(restored.backup, restored.new, *more))
        for more in ((), [restored.whole])
    )
    assert with_it["sections"] == without["sections"] and with_it["ok"]
    assert with_it["sections"]["tables"]["rows"][0]["bets"] == 4
    assert [gap["kind"] for gap in with_it["gaps"]] == ["not_carried_over", "entries_lost"]
    result, answers = checked(restored.whole, restored.new)
    assert (result.rounds, answers["jackpot"].status, answers["integrity"].status) == (4, "pass", "warn")


def test_compliance_judges_every_round_of_the_chain_once(three):
    result, answers = checked(*three.paths[::-1], three.backup)
    assert (result.ok, result.rounds, result.gaps) == (True, 18, [])
    assert [it.origin for it in result.verdicts] == three.origins
    assert [answers[id].status for id in ("integrity", "approved_rules", "jackpot")] == ["pass"] * 3
    assert sum("Table main" in line for line in answers["approved_rules"].details) == 1
    assert {row.rounds for row in result.returns if row.whole} == {15}
    assert "judge: 18," in answers["shuffle"].evidence
    assert one_json("rng", "test", *dbs(*three.paths), status=2)["rounds"] == 18
    pack = zipfile.ZipFile(io.BytesIO(evidence_pack(gather_evidence(Logs(tuple(three.paths)), result))))
    assert all(origin in pack.read("reports/voids.csv").decode() for origin in three.origins)


def test_compliance_with_a_log_missing_says_so_first_and_does_not_pass_its_integrity(three):
    result, answers = checked(*three.paths[::2])
    assert three.origins[1] in facts(compliance_json(result))[0][1]
    assert (answers["integrity"].status, answers["jackpot"].status) == ("warn", "pass")
    assert "moved in gaps" in answers["jackpot"].details[0]


def test_a_log_named_by_its_origin_is_reported_as_if_alone(three):
    asked = ("report", "voids", "--format", "csv")
    alone, named = (
        run(*asked, "--db", three.paths[0]),
        run(*asked, "--db", three.paths[2], "--origin", three.origins[0]),
    )
    assert alone.stdout.partition("Version")[2] == named.stdout.partition("Version")[2] != ""
