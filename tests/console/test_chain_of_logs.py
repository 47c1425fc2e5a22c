"""The API and the console of a casino that has been rolled over."""

import pytest

from housebook.audit.log.findings import Finding
from housebook.audit.verification.verdict import Verdict
from housebook.present.verdict import detail_lines
from housebook.server.console.pages import environment
from support.casino import Casino
from support.chains import origin_of, out_of_sight, roll
from support.commands import run_json
from support.service import Served, ok, refusal


@pytest.fixture(scope="module")
def rolled(tmp_path_factory):
    """Three rounds in the first log, which lies in another folder, and two in the second."""
    with Casino(tmp_path_factory.mktemp("old")) as casino:
        casino.approve_rules()
        casino.play(3)
        old = casino.path
        casino.clock.advance(86_400)
        new = roll(casino, tmp_path_factory.mktemp("new") / "next.db")
        casino.play(2)
        with Served(casino.floor) as served:
            yield served, old, origin_of(old), origin_of(new)


def test_a_route_means_the_current_log_unless_it_is_told_otherwise(rolled):
    served, _, first, second = rolled
    api = served.api("auditor")
    assert [it["origin"] for it in ok(api.get("/rounds"))["items"]] == [second] * 2
    assert ok(api.get("/rounds/main-1"))["origin"] == second
    assert refusal(api.get("/rounds/main-3")) == (404, "no_such_round")
    assert ok(api.get("/rounds/main-1", params={"origin": first}))["origin"] == first
    assert ok(api.get("/rounds/main-3?chain=true"))["origin"] == first
    for path in ("", "/dispute-file", "/seats/1/statement"):
        several = api.get(f"/rounds/main-1{path}?chain=true")
        assert (
            refusal(several) == (409, "ambiguous_round") and first in several.text and second in several.text
        )
        assert first in api.get(f"/rounds/main-1{path}", params={"origin": first}).text
    assert refusal(api.get("/rounds/main-1?origin=elsewhere")) == (422, "unknown_origin")
    totals = [
        ok(api.get("/reports/performance", params={"chain": it}))["sections"]["summary"]
        for it in (False, True)
    ]
    assert [it["rows"][0]["rounds"] for it in totals] == [2, 5]


@pytest.mark.parametrize("order", ["oldest", "newest"])
def test_pages_go_on_from_one_log_to_the_next(rolled, order):
    api, asked, found = rolled[0].api("auditor"), {"chain": True, "order": order}, []
    after = {}
    while after is not None:
        page = ok(api.get("/rounds", params=asked | after | {"limit": 1}))
        found, after = found + page["items"], page["next"] and {"after": page["next"]}
    assert found == ok(api.get("/rounds", params=asked))["items"] and len(found) == 5


def test_a_command_finds_the_same_by_url(rolled):
    served = rolled[0]
    for asked in (("rounds", "find", "--chain"), ("replay", "main-1", "--chain")):
        by_url = run_json(*asked, "--url", served.url, env={"HOUSEBOOK_TOKEN": served.token("auditor")})
        assert by_url == run_json(*asked, "--db", served.service.path) and len(by_url) > 1


def test_the_console_searches_every_log_and_never_picks_a_round(rolled, person):
    served, old, first, second = rolled
    auditor = person("auditor", at=served)
    assert auditor.get("/rounds").text.count("?origin=") == 5
    assert all(it in auditor.read("/rounds", round="main-1") for it in ("Which main-1?", first, second))
    assert "Earlier logs have a round of that id too: 2026-03-01" in auditor.read("/rounds/main-1")
    assert first in auditor.read("/rounds", round="main-3")
    assert first in auditor.read("/reports", report="voids", format="txt")
    with out_of_sight(old):
        assert f"Incomplete. The log {first} is missing" in auditor.read("/rounds")
        assert "INCOMPLETE" in auditor.get("/rounds", format="csv").text.splitlines()[1]
        assert auditor.get("/rounds/main-1", origin=first).status_code == 404


def test_a_round_of_an_earlier_log_is_adjusted_from_its_own_page(rolled, person):
    served, _, first, _ = rolled
    auditor, action = person("auditor", at=served), "/rounds/main-1/adjustments"
    page = auditor.get("/rounds/main-1", origin=first)
    asked = auditor.send(page, action, seat="1", direction="to", amount="7", reason="Complaint")
    assert "Owed to it, by replay 0.00 USD" in auditor.words(asked)
    mark = asked.text.partition('name="confirmed" value="')[2].partition('"')[0]
    assert "A1" in auditor.words(auditor.send(asked, action, confirmed=mark))
    ok(served.api("manager1").post("/changes/A1/approve"))
    assert "7.00 USD to seat 1" in auditor.read("/rounds/main-1", origin=first)
    assert "7.00" in auditor.read("/rounds/main-1/seats/1/statement", origin=first).partition("A1")[2]
    assert "7.00 USD to seat 1" not in auditor.read("/rounds/main-1")


@pytest.mark.parametrize(
    ("origin", "link"), [("old", "/rounds/main-1?origin=old"), ("new", "/rounds/main-1")]
)
def test_a_finding_leads_to_the_round_of_its_own_log(origin, link):
    values = {"created": {"origin": "new"}, "detail_lines": detail_lines}
    parts = environment().get_template("check_parts.html").make_module(values)
    verdict = Verdict(log="a.db", origin=origin, findings=[Finding("wrong_payout", 9, "main-1", "No.")])
    assert f'href="{link}"' in parts.found(verdict)
