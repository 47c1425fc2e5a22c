import json
import shutil
import subprocess
from hashlib import sha256
from zipfile import ZipFile

import pytest

from housebook.present.compliance.checks import page
from housebook.reports import NAMES
from support.casino import Casino, played
from support.commands import one_json, run
from support.compliance import checked
from support.forgery import tamper
from support.rule_files import rules_of


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    with Casino(tmp_path_factory.mktemp("live")) as casino:
        casino.approve_rules("main", "caribbean-stud")
        casino.approve_rules("pot", "showdown-five")
        casino.play(20, player="always-bet")
        casino.clock.advance(86_400)
        casino.approve_rules("main", rules_of("max_payout: 50000"))
    return casino.path


def unpacked(pack):
    with ZipFile(pack) as archive:
        archive.extractall(folder := pack.with_suffix(""))
    subprocess.run(["sha256sum", "--check", "--strict", "--quiet", "SHA256SUMS"], cwd=folder, check=True)
    names = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
    assert {line[66:] for line in (folder / "SHA256SUMS").read_text().splitlines()} == names - {"SHA256SUMS"}
    return folder, names


def test_json_has_each_checks_status_evidence_and_source(db):
    result = one_json("comply", "--db", db, "--profile", "malta")
    assert result["ok"] is True
    assert result["counts"] == {"fail": 0, "warn": 2, "manual": 2, "pass": 10}
    assert all(check["evidence"] and check["clause"] and check["mark"] for check in result["checks"])
    row = result["returns"][0]
    assert (row["wagered"], row["currency"], row["status"]) == ("300.00", "USD", "too_few")
    assert row["theoretical_return"] == pytest.approx(0.9744, abs=5e-5)
    assert row["actual_return"] == pytest.approx(float(row["returned"]) / 300)


def test_the_terminal_shows_every_check_and_whose_limits_they_are(db):
    output = " ".join(run("comply", "--db", db, "--profile", "malta").stdout.split())
    assert "PASS Least theoretical return" in output
    assert "[Malta, Player Protection Directive, art. 22; secondary]" in output
    assert "Housebook's own limits, and no regulator's: a confidence level of 99%" in output
    assert output.endswith(
        "No check failed: 0 fail, 2 warn, 2 manual, 10 pass. 2 checks had too little to judge."
    )


def test_a_test_log_exits_with_1_and_says_what_it_is(tmp_path):
    output = run("comply", "--db", played(tmp_path / "t.db"), "--profile", "ukgc", status=1).stdout
    assert "A TEST LOG" in output
    assert "NOT OK" in output


def test_a_printed_profile_is_a_file_that_checks_the_same(db, tmp_path):
    (own := tmp_path / "own.yaml").write_text(run("comply", "--print-profile", "gli-19").stdout)
    copied, shipped = (one_json("comply", "--db", db, "--profile", spec) for spec in (own, "gli-19"))
    assert copied["checks"] == shipped["checks"]
    assert (copied["profile"]["shipped"], shipped["profile"]["shipped"]) == (False, True)
    assert "checks" in json.loads(run("comply", "--print-schema").stdout)["properties"]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--from", "2026-03-02", "--to", "2026-03-01"], "reversed"),
        (["--day", "01/03/2026"], "year first"),
        (["--profile", "nevada"], "Shipped: gli-19, malta, pennsylvania, ukgc."),
        (["--db", "none.db"], "There is no log"),
        (["--page", "a", "--pack", "a"], "named twice"),
        (["--page", "result.pdf"], "no PDF"),
        (["--pack", "missing/a.zip"], "no folder"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(db, tmp_path, monkeypatch, more, message):
    monkeypatch.chdir(tmp_path)
    usual = [word for pair in (("--db", db), ("--profile", "malta")) if pair[0] not in more for word in pair]
    assert message in run("comply", *usual, *more, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_pack_holds_the_periods_evidence_and_anchors_that_verify_the_log(db, tmp_path):
    pack = tmp_path / "pack.zip"
    result = one_json("comply", "--db", db, "--profile", "gli-19", "--day", "2026-03-01", "--pack", pack)
    folder, names = unpacked(pack)
    assert json.loads((folder / "compliance.json").read_text()) == result
    assert names > {f"reports/{name}.{format}" for name in NAMES for format in ("html", "csv", "json")}
    listed = (folder / "README.txt").read_text().partition("\nreports/")[2].partition("\n")[0]
    assert [name for name in NAMES if name not in listed] == []
    assert "2026-03-01T05:00:00.000Z" in (folder / "reports/performance.json").read_text()
    assert [path.name[:-18] for path in folder.glob("par-sheets/*.html")] == ["caribbean-stud"]
    documents = list(folder.glob("rules/*"))
    assert len(documents) == 2
    assert all(sha256(path.read_bytes()).hexdigest()[:12] == path.stem[-12:] for path in documents)
    said = [path.name for path in folder.rglob("*.*") if "certified" in path.read_text().lower()]
    assert not said

    anchors = "--key", folder / "verifier.pub", "--checkpoint", folder / "head.checkpoint"
    anchored = one_json("comply", "--db", db, "--profile", "malta", *anchors)["verify"]
    assert anchored["key_checked"]
    assert anchored["checkpoint_entries"] == anchored["entries"]
    assert not one_json(
        "comply", "--db", played(tmp_path / "t.db"), "--profile", "malta", *anchors, status=1
    )["verify"]["ok"]


@pytest.mark.parametrize("damage", ["DELETE FROM entries WHERE seq = 40", "DELETE FROM head", None])
def test_a_damaged_log_still_gets_a_page_and_a_pack_that_say_so(db, tmp_path, damage):
    copy = shutil.copy(db, tmp_path / "damaged.db")
    tamper(copy, damage) if damage else copy.write_bytes(db.read_bytes()[:20_000])
    outputs = "--page", tmp_path / "page.html", "--pack", tmp_path / "pack.zip"
    run("comply", "--db", copy, "--profile", "malta", "--day", "2026-03-01", *outputs, status=1)
    folder, names = unpacked(tmp_path / "pack.zip")
    assert "The log does not verify" in (tmp_path / "page.html").read_text()
    assert "NOT OK" in (folder / "README.txt").read_text()
    assert "reports/voids.html" in names


def test_the_page_plots_a_judged_game_and_keeps_a_profiles_words_as_text(tmp_path):
    (own := tmp_path / "own.yaml").write_text(
        "name: <b>ours</b>\n"
        "checks:\n  return_monitor: {clause: <script>, mark: own, least_rounds: 100}\n"
        "manual:\n  look: {title: <i>, clause: x, mark: own, how: 'Run `<script>`'}\n"
    )
    html = page(checked(played(tmp_path / "t.db", rounds=120), own))
    assert html.count("<svg") == 2
    assert ">Ante 5.00</text>" in html
    assert "<code>&lt;script&gt;</code>" in html
    assert not any(tag in html for tag in ("<script", "<b>", "<i>"))
