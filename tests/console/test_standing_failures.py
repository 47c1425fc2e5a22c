"""What a check found stays on show, and its files all rest on the head that it checked."""

import json
import re
import shutil
from html import unescape
from io import BytesIO
from zipfile import ZipFile

import pytest

from housebook.audit.log.reader import read
from housebook.compliance.evidence import gather_evidence
from housebook.present.compliance.pack import evidence_pack
from support.casino import Casino
from support.compliance import checked
from support.forgery import tamper
from support.service import Served, ok

ALTER = "UPDATE entries SET entry = replace(entry, '\"p1\"', '\"p9\"') WHERE kind = 'round.started'"
RESTORE = "UPDATE entries SET entry = replace(entry, '\"p9\"', '\"p1\"') WHERE kind = 'round.started'"


@pytest.fixture
def own(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        casino.play(10)
        yield casino


@pytest.fixture
def auditor(own, person):
    with Served(own.floor) as served:
        auditor = person("auditor", at=served)
        auditor.served, auditor.api = served, served.api("auditor")
        yield auditor


def link(page, path):
    return unescape(re.search(f'href="({re.escape(path)}[^"]*)"', page.text)[1])


def front(pack):
    return " ".join(ZipFile(BytesIO(pack)).read("README.txt").decode().split())


def test_a_proven_cut_stays_on_show_whatever_weaker_checks_pass(own, person, tmp_path):
    own.close()
    shutil.copytree(tmp_path, older := tmp_path / "older")
    own.reopen()
    own.play(2)
    note = read(own.path, lambda log: log.note)
    own.path = older / own.path.name
    own.reopen()
    with Served(own.floor) as served:
        auditor, manager, api = (
            person("auditor", at=served),
            person("manager1", at=served),
            served.api("auditor"),
        )
        assert (
            "Not verified" in auditor.send("/evidence", "/evidence/verify", {"checkpoints": ("n", note)}).text
        )
        manager.send("/", "/evidence/verify")
        page = manager.send("/compliance", "/compliance", profile="malta")
        assert "Not OK" in page.text and "No check failed" not in page.text
        assert "tail_cut" not in page.text
        for path in ("/", "/evidence"):
            words = manager.read(path)
            assert "Not verified" in words and "by auditor" in words and "Verified" not in words
        weaker = ok(api.post("/verify"))
        assert (weaker["ok"], weaker["warnings"][0]["code"]) == (True, "earlier_failure")
        assert "NOT OK" in front(api.post("/comply/pack", json={"profile": "malta"}).content)


def test_damage_found_after_a_check_reaches_its_page_and_its_pack_until_it_is_mended(own, auditor):
    page = auditor.send("/compliance", "/compliance", profile="malta", **{"from": "2026-03-05"})
    assert "No check failed" in page.text
    tamper(own.path, ALTER)
    assert not ok(auditor.api.post("/verify"))["ok"]
    assert "Not verified" in auditor.read("/evidence") and "No check failed" not in auditor.get("/").text
    for path in ("/compliance", link(page, "/compliance/page")):
        words = auditor.words(auditor.client.get(path))
        assert "Not OK" in words and "No check failed" not in words
    said = front(auditor.client.get(link(page, "/compliance/pack")).content)
    assert "NOT OK" in said and "The verification that auditor ran at" in said
    tamper(own.path, RESTORE)
    mended = ok(auditor.api.post("/verify"))
    assert (mended["ok"], mended["warnings"]) == (True, [])
    assert "No check failed" in auditor.read("/compliance") and "Verified" in auditor.read("/")


def test_damage_that_only_the_packs_reports_meet_is_on_its_front_too(own):
    result = checked(own.path)
    tamper(own.path, ALTER)
    pack = evidence_pack(gather_evidence(own.path, result))
    assert "NOT OK" in front(pack) and "No check failed" not in front(pack)
    assert json.loads(ZipFile(BytesIO(pack)).read("compliance.json"))["ok"] is False


@pytest.mark.parametrize("period", [{}, {"day": "2026-03-01"}])
def test_every_file_of_a_pack_rests_on_the_head_that_was_checked(own, period):
    result, head = checked(own.path, **period), read(own.path, lambda log: log.head)
    own.play(70)
    own.approve_rules("main", "oasis")
    files = ZipFile(BytesIO(pack := evidence_pack(gather_evidence(own.path, result))))
    assert f"Signed head: {head.size} entries, root {head.root.hex()}" in front(pack)
    assert files.read("head.checkpoint").decode().startswith(str(head))
    reports = [json.loads(files.read(name)) for name in files.namelist() if re.match("reports/.*json", name)]
    assert {(it["ok"], it["log"]["entries"], it["log"]["root"]) for it in reports} == {
        (True, head.size, head.root.hex())
    }
    assert reports[0]["sections"]["summary"]["rows"][0]["rounds"] == result.rounds == 10


def test_a_failed_check_outlasts_one_of_another_period_and_the_form_and_files_keep_the_period(own, auditor):
    for _ in range(10):
        own.floor.tables.void("manager1", own.start(), "The cards fell")
    assert "Not OK" in auditor.send("/compliance", "/compliance", profile="ukgc").text
    days = {"from": "2026-03-04", "to": "2026-03-05"}
    page = auditor.send("/compliance", "/compliance", profile="ukgc", **days)
    assert "An earlier compliance check failed" in auditor.read("/")
    assert "10 of 20 rounds voided" in auditor.words(auditor.client.get(link(page, "/compliance?run")))

    assert all(f'value="{day}"' in page.text for day in days.values()) and '"ukgc" selected' in page.text
    saved = auditor.client.get(link(page, "/compliance/pack")).headers["content-disposition"]
    assert 'filename="evidence-ukgc_from-2026-03-04_to-2026-03-05.zip"' in saved
    for words in (auditor.words(page), auditor.words(auditor.client.get(link(page, "/compliance/page")))):
        words = words.rpartition("}")[2]  # after the printable page's style
        assert words.count("Next:") == 8 and "not judged" in words.lower()
        assert not re.findall(r"`|\s\(?--[a-z]+|\b(?:warn|fail|least|side)_\w+", words)


def test_each_profile_has_its_own_result_and_a_person_signs_off_and_acknowledges(own, auditor, person):
    for _ in range(10):
        own.floor.tables.void("manager1", own.start(), "The cards fell")
    auditor.send("/compliance", "/compliance", profile="ukgc")
    page = auditor.send("/compliance", "/compliance", profile="malta", **{"from": "2026-03-05"})
    assert re.search("No check failed Malta.* Not OK UK Gambling", auditor.read("/"))
    kept = auditor.client.get("/checks/2/pack").content
    assert auditor.client.get(link(page, "/compliance/pack")).content == kept

    action = "/checks/2/sign-offs/rng_review"
    assert (
        "reversed"
        in auditor.send(page, action, note="<b>Lab</b>", to="2026-01-01", **{"from": "2026-02-01"}).text
    )
    page = auditor.send(page, action, note="<b>Lab</b>")
    for shown in (page, auditor.client.get(link(page, "/compliance/page"))):
        assert "Signed off by auditor" in shown.text and "&lt;b&gt;Lab" in shown.text
    assert "Signed off by auditor" in front(auditor.client.get(link(page, "/compliance/pack")).content)
    assert auditor.client.get("/checks/2/pack").content == kept

    manager = person("manager1", at=auditor.served)
    assert "Failed: Void rounds" in manager.read("/")
    manager.send("/checks/1", "/checks/1/acknowledge", reason="The shoe was replaced")
    assert "Failed: Void rounds" not in manager.read("/")
    assert "Failed, acknowledged by manager1" in auditor.read("/checks")
