"""What each form does to the log, and how it refuses."""

import csv
import io
import json
import re
from html import unescape

import pytest

from housebook.audit.controls.history import History
from housebook.audit.log.reader import read
from housebook.engine.hints import Hint, Hinted
from housebook.engine.rules import rules_hash
from housebook.floor.floor import Floor
from housebook.floor.rollover import rollover
from housebook.present.reports import MEDIA_TYPES
from housebook.rules.loader import load_text, shipped_variants
from housebook.server.console.wording import plain, with_suits
from support.casino import PASSWORD, Casino
from support.forgery import tamper
from support.service import Served


def yes_to(page):
    return {"confirmed": re.search(r'name="confirmed" value="(\w+)"', page.text)[1]}


def change_at(casino, reply):
    assert reply.status_code == 200, reply.text
    now, id = casino.clock.after(0), reply.url.path.rpartition("/")[2]
    return read(casino.path, lambda log: History(log, now).change(id))


def in_editor(reply):
    return unescape(re.search(r'<textarea id="yaml"[^>]*>\n(.*?)</textarea>', reply.text, re.DOTALL)[1])


def test_a_euro_table_with_a_jackpot_is_proposed_scheduled_and_cancelled(casino, person):
    first, second = person("manager1"), person("manager2")
    adding = {"rule.name": "euro", "rule.currency": "EUR", "add:rule.side_bets": "jackpot", "do": "yaml"}
    editor = first.send("/editor", "/editor", **adding)
    fields = {"yaml": in_editor(editor).replace("\n", "\r\n"), "other_tables": "High-Limit, "}
    checked = first.send(editor, "/editor", **fields)
    assert "New table high-limit" in checked.text and "Return of the jackpot bet" in checked.text
    fields |= {"do": "propose", "reason": "A new room", "at": "2026-07-01", "at_time": "18:30"}
    record = change_at(casino, first.send(checked, "/editor", **fields))
    rules, here = casino.floor.state.rules[record.proposal.rules], f"/changes/{record.proposal.change}"
    assert (rules.currency.code, rules.side_bets.jackpot.reset) == ("EUR", 1_000_000)
    assert record.proposal.at == "2026-07-01T16:30:00.000Z"
    approved = second.send(here, f"{here}/decision", decision="approve")
    assert change_at(casino, approved).status == "scheduled"
    table = first.read("/tables/high-limit")
    assert "takes effect at 2026-07-01 18:30:00 CEST" in table and "No dealer" in table
    assert "No dealer" not in first.read("/tables/main")
    assert change_at(casino, first.send(here, f"{here}/cancel", decision="cancel")).status == "cancelled"


def test_the_editor_starts_from_exactly_the_rules_named_and_each_has_a_page(person):
    manager = person("manager1")
    for name in shipped_variants():
        digest = rules_hash(load_text(in_editor(manager.get("/editor", start=name, tab="yaml")), name).rules)
        assert f"Hash {digest}" in manager.read(f"/rules/{name}")


def test_rules_never_come_from_a_file_on_the_server(person, tmp_path):
    (file := tmp_path / "own.yaml").write_text("name: private-name\nextends: caribbean-stud\n")
    manager = person("manager1")
    for reply in (
        manager.get("/editor", start=str(file)),
        manager.send("/editor", "/editor", yaml=f"name: x\nextends: {file}"),
        manager.send("/reconcile", "/reconcile", {"file": ("a.csv", b"x")}, rules=str(file)),
    ):
        assert reply.is_client_error and "private-name" not in reply.text


@pytest.mark.parametrize("edit", [{"yaml": "name: b\nextends: showdown-five"}, {"table": "main"}])
def test_what_was_edited_after_the_check_is_shown_and_not_proposed(casino, person, edit):
    manager, made = person("manager1"), casino.floor.state.changes_made
    fields = {"yaml": "name: a\nextends: showdown-five", "other_tables": "late", "reason": "Kept"}
    checked = manager.send("/editor", "/editor", **fields)
    reply = manager.send(checked, "/editor", **fields | edit, do="propose")
    assert "changed since the check" in reply.text and "Kept</textarea>" in reply.text
    assert casino.floor.state.changes_made == made


def test_the_par_sheet_is_of_the_ante_asked_for(person):
    auditor = person("auditor")
    sheet = auditor.get("/rules/caribbean-stud/par-sheet", ante="25", format="csv").text
    assert "0.052243" in sheet and "25.00" in sheet
    refused = auditor.get("/rules/caribbean-stud/par-sheet", ante="ten")
    assert refused.status_code == 422 and 'value="ten"' in refused.text


def test_a_table_is_rolled_back_suspended_resumed_and_closed(casino, person):
    casino.approve_rules("terrace", "showdown-five")
    casino.approve_rules("terrace", "showdown-seven")
    manager, here = person("manager1"), "/tables/terrace"
    change = f"/changes/{change_at(casino, manager.send(here, f'{here}/rollback')).proposal.change}"
    person("manager2").send(change, f"{change}/decision", decision="approve")
    assert casino.rules_at("terrace").name == "showdown-five"
    for action, status in (("status", "suspended"), ("status", "open"), ("close", "closed")):
        manager.send(here, f"{here}/{action}", status=status, reason=f"Now {status}")
        assert casino.floor.state.tables["terrace"].status == status
        assert f"Now {status}" in manager.read(here)
        assert ("The table terrace is suspended" in manager.read("/")) == (status == "suspended")


def test_a_form_that_is_sent_twice_acts_once(casino, person):
    auditor, action = person("auditor"), "/rounds/main-5/adjustments"
    fields = auditor.hidden("/rounds/main-5", action)
    fields |= {"seat": "2", "direction": "from", "amount": "5", "reason": "Paid twice"}
    fields |= yes_to(auditor.post(action, fields))
    once, twice = auditor.post(action, fields), auditor.post(action, fields)
    assert once.url == twice.url and change_at(casino, twice).proposal.amount == -500
    assert "was sent before" in auditor.post(action, fields | {"amount": "6"}).text
    assert len(read(casino.path, lambda log: History(log).adjustments("main-5"))) == 1
    again = auditor.post(action, fields | auditor.hidden("/rounds/main-5", action))
    assert f"Also for this seat {change_at(casino, once).proposal.change}" in auditor.words(again)


def test_a_signed_amount_is_refused_since_it_could_go_either_way(person):
    fields = {"seat": "1", "direction": "from", "amount": "-5", "reason": "Why"}
    reply = person("auditor").send("/rounds/main-6", "/rounds/main-6/adjustments", **fields)
    assert reply.status_code == 422 and "without a sign" in reply.text and "cannot be erased" in reply.text


def test_a_refusal_is_shown_even_when_its_form_has_left_the_page(casino, person):
    change = casino.floor.office.adjust("auditor", "main-7", 1, "1", "Why").proposal.change
    manager, here = person("manager1"), f"/changes/{change}"
    opened = manager.get(here)
    person("manager2").send(here, f"{here}/decision", decision="reject")
    late = manager.send(opened, f"{here}/decision", decision="approve")
    assert late.status_code == 409 and "has already been decided" in late.text
    assert "Rejected by manager2" in manager.words(late) and "housebook change" not in late.text


def test_the_pages_of_a_search_and_its_csv_hold_the_same_seats(person):
    auditor, rounds = person("auditor"), []
    facts = {"table": "main", "player": "p2", "order": "oldest", "to": "2026-03-01", "to_time": "13:02"}
    reply = auditor.get("/rounds", **facts)
    while True:
        rounds += re.findall(r'href="/rounds/(main-\d+)"', reply.text)
        if not (link := re.search(r'href="([^"]*)">Next page', reply.text)):
            break
        reply = auditor.get(unescape(link[1]))
    assert rounds == [f"main-{number}" for number in range(1, 120)]  # one a second from 13:00, local time
    sheet = auditor.get(unescape(re.search(r'href="([^"]*)">Download all', reply.text)[1]))
    assert [row["round"] for row in csv.DictReader(io.StringIO(sheet.content.decode("utf-8-sig")))] == rounds
    assert "reversed" in auditor.get("/rounds", to="2026-02-01", **{"from": "2026-03-01"}).text
    assert "Round main-7" in auditor.read("/rounds", round=" MAIN-7 ")


def test_a_spreadsheet_is_reconciled_with_its_own_headings_and_marks(person):
    auditor = person("auditor")
    rows = "round;ante;player;dealer;decision;Result\n7;10;Ks Kd 7h 7c 2s;Ah Kh 9d 5c 3d;bet;1,250\n"
    upload = {"page": "/reconcile", "action": "/reconcile", "files": {"file": ("t.csv", rows)}}
    refused = auditor.send(**upload, rules="caribbean-stud")
    assert refused.status_code == 422 and "Give your own headings" in refused.text
    found = auditor.send(**upload, rules="caribbean-stud", column_net="Result", decimal_mark="point")
    assert "Overpaid to players: 1200.00 USD" in found.text and 'value="Result"' in found.text
    link = re.search(r'href="(/reconcile/findings[^"]*)"', found.text)[1]
    assert "50.00,1250.00" in auditor.get(link).text
    assert person("manager1").get(link).status_code == 404


def test_the_example_on_the_reconcile_page_is_paid_correctly(person):
    auditor = person("auditor")
    table = auditor.get("/reconcile").text.partition("An example")[2]
    rows = "\n".join(",".join(re.findall(r"<t[hd]\b[^>]*>([^<]*)", row)) for row in table.split("</tr>"))
    reply = auditor.send("/reconcile", "/reconcile", {"file": ("t.csv", rows)}, rules="caribbean-stud")
    assert "2 rounds in 2 rows" in reply.text and "All paid correctly" in reply.text


@pytest.mark.parametrize("format", MEDIA_TYPES)
def test_a_report_comes_in_each_format(person, format):
    reply = person("auditor").get("/reports", report="changes", table="main", format=format)
    assert reply.headers["content-type"] == MEDIA_TYPES[format]
    assert f'filename="changes_main.{format}"' in reply.headers["content-disposition"]
    assert format == "xlsx" or "As agreed" in reply.text


def test_files_of_a_check_that_was_never_run_are_refused(served, person):
    auditor = person("auditor")
    assert auditor.send("/compliance", "/compliance", profile="ukgc", to="2026-02-01").status_code == 200
    assert "UK Gambling Commission" in auditor.read(
        "/compliance/page", run=served.service.checks.standing.latest["ukgc"].id
    )
    assert auditor.get("/compliance/pack", run=99).status_code == 404


def test_downloaded_evidence_checks_and_an_altered_copy_does_not(person):
    auditor = person("auditor")
    key, head = (auditor.get(f"/evidence/{name}").text for name in ("key", "checkpoint"))
    anchors = {"key": ("k.pub", key.encode("utf-16")), "checkpoints": ("day.txt", head)}
    verified = auditor.send("/evidence", "/evidence/verify", anchors)
    assert "The key is the one that was given." in verified.text and "A checkpoint covers" in verified.text
    swapped = auditor.send("/evidence", "/evidence/verify", {"key": ("day.txt", head)})
    assert swapped.status_code == 422 and "day.txt: it is not a verifier key" in swapped.text
    file = auditor.get("/rounds/main-1/dispute-file").text
    for content, answer in ((file, "Verified"), (file.replace("p1", "p9"), "Failed")):
        files = {"file": ("r.json", content), "key": ("k.pub", key)}
        assert f"of main-1 {answer}" in auditor.words(
            auditor.send("/evidence", "/evidence/dispute-file", files)
        )
    assert "main" in json.loads(auditor.get("/evidence/digest").text)["rules"]["tables"]


def test_an_altered_payout_and_a_forgotten_round_raise_alerts(tmp_path, person):
    with Casino(tmp_path) as casino, Served(casino.floor) as served:
        casino.approve_rules(
            "main", load_text("name: slow\nextends: caribbean-stud\ntimeout: none", "x").rules
        )
        casino.play(2)
        casino.start()
        manager = person("manager1", at=served)
        assert "has been open since" not in manager.read("/")
        casino.clock.advance(601)
        casino.floor.tick()
        assert "main-3 has been open since 2026-03-01 13:00:02 CET" in manager.read("/")
        altered = "json_set(entry, '$.result.seats[0].net', 123456)"
        where = "subject = 'main-1' AND kind = 'round.settled'"
        tamper(casino.path, f"UPDATE entries SET entry = {altered} WHERE {where}")
        replayed = manager.read("/rounds/main-1")
        assert "Round main-1 Not verified" in replayed and "net 1234.56 USD" in replayed
        assert "Not verified" in manager.send("/", "/evidence/verify").text
        assert "The log did not verify." in manager.read("/")


def test_a_round_that_an_earlier_log_left_open_is_settled_by_adjustment(tmp_path, person):
    with Casino(tmp_path) as casino:
        casino.approve_rules("main")
        casino.start()
        origin = casino.floor.journal.keys.origin
    casino.path.with_suffix(".key").unlink()  # with its key, a log is not rolled over mid-round
    rollover(casino.path, tmp_path / "next.db", sign_in=lambda *_: "admin", recover=None, clock=casino.clock)
    with Floor(tmp_path / "next.db", clock=casino.clock) as floor, Served(floor) as served:
        auditor = person("auditor", at=served)
        assert "left main-1 open" in auditor.read("/")
        fields = {"round": "main-1", "seat": "1", "direction": "to", "amount": "5", "reason": "Stake back"}
        asked = auditor.send("/changes", "/adjustments", origin=origin, **fields)
        proposed = auditor.send(asked, "/adjustments", **yes_to(asked))
        assert f"5.00 USD to seat 1 of main-1 in {origin}" in proposed.text
        assert "left main-1 open" in auditor.read("/")
        person("manager1", at=served).send(
            "/changes/A1", "/changes/A1/decision", decision="approve", **yes_to(asked)
        )
        assert "left main-1 open" not in auditor.read("/")


def test_a_token_is_shown_once_and_works_until_it_is_revoked(served, casino, person):
    admin, here = person("admin"), "/users/game-server"
    admin.send("/users", "/users", user="Game-Server", role="dealer")
    admin.send(here, f"{here}/tables", table="main", other_tables="later")
    assert casino.floor.state.users["game-server"].tables == ("later", "main")
    fields = admin.hidden(here, f"{here}/tokens")
    token, id = re.search(r"(hb_(\w{12})_\w{64})", admin.post(f"{here}/tokens", fields).text).groups()
    again = admin.post(f"{here}/tokens", fields)
    assert "cannot be shown again" in again.text and token not in again.text + admin.read(here)
    assert served.client(token).get("/api/v1/me").status_code == 200
    admin.send(here, f"{here}/tokens/{id}/revoke")
    assert served.client(token).get("/api/v1/me").status_code == 401


def test_a_user_changes_their_password_and_an_admin_resets_and_disables_it(person):
    admin, here = person("admin"), "/users/auditor2"
    admin.send("/users", "/users", user="auditor2", role="auditor", password=PASSWORD, again=PASSWORD)
    own, elsewhere = person("auditor2"), person("auditor2")
    for current, new, again, said in (
        ("wrong", "a new secret", "a new secret", "not your current password"),
        (PASSWORD, "a new secret", "a new secrte", "not the same"),
        (PASSWORD, "secret", "secret", "A password has 8 to"),
        (PASSWORD, "a new secret", "a new secret", "The password is changed."),
    ):
        reply = own.send("/password", "/password", current=current, password=new, again=again)
        assert said in reply.text and "secret" not in reply.text
    assert (own.get("/").url.path, elsewhere.get("/").url.path) == ("/", "/login")
    admin.send(here, f"{here}/password", password="from the admin", again="from the admin")
    own = person("auditor2", "from the admin")
    admin.send(here, f"{here}/disable")
    assert own.get("/").url.path == "/login"


def test_signing_in_leads_to_the_page_that_was_wanted_and_signing_out_ends_it(person):
    someone = person(None)
    action = unescape(re.search(r'action="(/login[^"]*)"', someone.get("/rounds/main-3?step=2").text)[1])
    refused = someone.post(action, {"user": "auditor", "password": "wrong"})
    assert refused.status_code == 401 and 'value="auditor"' in refused.text and action in refused.text
    assert "Step 2 of" in someone.post(action, {"user": "auditor", "password": PASSWORD}).text
    cookie = dict(someone.client.cookies)
    assert "You are signed out." in someone.send("/", "/logout").text
    someone.client.cookies.update(cookie)
    assert someone.get("/").url.path == "/login"


def test_messages_name_pages_and_not_commands():
    assert plain("Read `housebook report voids`.") == "Read the voids report."
    assert plain(Hinted("It is damaged. ", Hint.VERIFY)) == "It is damaged. Verify the log, under Evidence."
    assert plain("Use `<b>`.") == "Use <code>&lt;b&gt;</code>."
    assert with_suits("As it gives up Th As and draws 2c As.") == "As it gives up 10♥ A♠ and draws 2♣ A♠."


def test_the_proposer_is_warned_about_a_meter_as_the_approver_will_be(casino, served, person, monkeypatch):
    casino.approve_rules("pot", "caribbean-stud-progressive")
    manager, warning = person("manager1"), "the meter main is shared with pot, where these differ: stake"
    yaml = "name: dearer\nextends: caribbean-stud-progressive\nside_bets: {jackpot: {stake: 5}}"
    fields = {"yaml": yaml, "other_tables": "dearer"}
    checked = manager.send("/editor", "/editor", **fields)
    assert warning in manager.words(checked) and "draft" not in casino.floor.state.changes
    monkeypatch.delattr(
        "housebook.audit.controls.snapshots.current"
    )  # which would take the GIL from the tables
    proposed = manager.send(checked, "/editor", **fields, do="propose", reason="A dearer jackpot")
    assert warning in manager.words(proposed)
    assert warning in served.api("manager2").get(proposed.url.path).text


def test_a_dispute_file_is_checked_away_from_the_tables_and_quoted_as_logged(casino, person, monkeypatch):
    auditor, reason = person("auditor"), "It hung. See `housebook at table 4`. Done `twice`."
    casino.approve_rules("hung")
    casino.start("hung")
    casino.floor.tables.void("manager1", "hung-1", reason)
    file = auditor.get("/rounds/hung-1/dispute-file").text
    monkeypatch.delattr("housebook.audit.disputes.dispute_file.check_file")
    checked = auditor.words(auditor.send("/evidence", "/evidence/dispute-file", {"file": ("r.json", file)}))
    assert reason in checked and "Give the key too" in checked


def test_a_round_is_found_as_people_write_it(person):
    auditor = person("auditor")
    for typed in ("main-7", " Main 7 ", "MAIN #7", "main - 7"):
        assert auditor.get("/rounds", round=typed).url.path == "/rounds/main-7"
