"""Each of Floor's alerts leads to a page that its reader can open, and that helps."""

import re
from html import unescape

from housebook.engine.errors import Refusal
from housebook.server import service as serving
from housebook.server.console import floor, floor_alerts
from housebook.server.nightly.progress import Step
from housebook.server.nightly.schedule import Nightly
from housebook.server.nightly.settings import nightly_settings
from support.by_hand import by_hand, pay, record
from support.casino import Casino, as_rules
from support.service import Served, eventually


def links(someone, path="/"):
    """By each alert's words."""
    listed = re.findall(r'<p>([^<]*) (?:<a href="([^"]*)">|<b>)', someone.get(path).text.split("Alerts")[1])
    return {unescape(problem): unescape(link) for problem, link in listed}


def test_the_services_own_trouble_leads_to_upkeep_which_an_admin_has_too(tmp_path, person, monkeypatch):
    def full():
        raise Refusal("write_failed", "The disk is full.")

    monkeypatch.setattr(serving, "TICK_SECONDS", 0.05)
    with Casino(tmp_path) as casino, Served(casino.floor) as served:
        service, manager, admin = served.service, person("manager1", at=served), person("admin", at=served)
        assert "no such trouble" in manager.read("/upkeep") and "no nightly work" in manager.read("/upkeep")
        monkeypatch.setattr(casino.floor, "tick", full)
        eventually(lambda: service.trouble)
        night = Nightly(service, nightly_settings("06:30", 2, (), None), lambda: casino.clock.after(0))
        saved = service.progress.saved
        saved.backup_problem, saved.logs_not_found = "The folder is gone.", ["housebook/live/lost"]
        saved.steps["reports"] = Step(night.last_day, casino.clock.after(0), "No room.")
        service.nightly, service.progress.trouble = night, "nightly.json cannot be written."
        casino.clock.advance(3 * 3600)
        found = links(manager)
        assert len(found) == 8 and set(found.values()) == {"/upkeep"}
        for page in (manager.read("/upkeep"), admin.read("/upkeep")):
            assert all(problem in page for problem in found) and str(service.backups) in page
            assert "Backup Overdue Not yet" in page and "Reports Failed" in page
        assert 'href="/upkeep"' in admin.get("/").text


def test_every_mispayment_is_reached_however_many_there_are(tmp_path, person, monkeypatch):
    monkeypatch.setattr(floor_alerts, "_SHOWN", 1)
    monkeypatch.setattr(floor, "PAGE_MISPAYMENTS", 2)
    with Casino(tmp_path) as casino, Served(casino.floor) as served:
        casino.approve_rules("main", by_hand())
        for _ in range(3):
            pay(casino, record(casino)["round"], "2000.00")
        manager = person("manager1", at=served)
        assert links(manager)["And 2 later mispayments."] == "/mispayments"
        assert "was overpaid by 1,9" in manager.read("/")
        pages = [links(manager, f"/mispayments?skip={skip}") for skip in (0, 2)]
        assert [it for page in pages for it in page.values()] == [f"/rounds/main-{n}" for n in (1, 2, 3)]
        assert "paid 2000.00" in (found := manager.read("/rounds")) and "after adjustments" not in found
        assert 'href="/mispayments?skip=2"' in manager.get("/mispayments").text


def test_floor_shows_a_complaint_before_it_is_late_and_an_old_stale_proposal(tmp_path, person, monkeypatch):
    monkeypatch.setattr("housebook.server.console.changes.PAGE_CHANGES", 1)
    with Casino(tmp_path) as casino, Served(casino.floor) as served:
        casino.approve_rules("main")
        casino.play(1)
        casino.floor.complaints.open("auditor", "main-1", 1, "payout")
        casino.floor.office.propose("manager1", as_rules("oasis"), (), ["main"], "Overtaken")
        casino.approve_rules("main", "caribbean-stud-progressive")
        casino.floor.office.propose("manager1", as_rules("oasis"), (), ["other"], "Newer")
        manager = person("manager1", at=served)
        found = {link: problem for problem, link in links(manager).items()}
        assert found["/complaints"].startswith("Not yet decided: 1 complaint.")
        assert "can no longer be approved" in found["/changes/C2"]
        for path in ("/", "/tables/main"):
            assert re.search(r"\d0,000\.00 USD", manager.read(path)), path
