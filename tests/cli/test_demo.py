import shlex
from pathlib import Path

from support.casino import played
from support.commands import one_json, run


def test_the_demo_runs_twice_and_what_it_suggests_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = one_json("demo")
    assert (result["replay"]["verified"], result["verify"]["ok"], result["altered"]["ok"]) == (
        True,
        True,
        False,
    )
    assert [finding["code"] for finding in result["second_history"]["findings"]] == ["not_witnessed"]
    tables = one_json("report", "events", "--db", result["log"])["sections"]["events"]["rows"]
    assert {"ultimate-texas-holdem", "three-card-poker"} <= {
        row["after"].split()[0] for row in tables if row["kind"] == "rules.in_force"
    }
    said = run("demo").stdout
    assert "payout_mismatch" in said
    suggestions = [shlex.split(line)[1:] for line in said.partition("Try next")[2].strip().splitlines()]
    assert len(suggestions) > 4
    for arguments in suggestions:
        if "--serve" not in arguments:
            assert run(*arguments, input="fold\nn\n").stdout


def test_the_demo_removes_no_log_but_its_own(tmp_path):
    before = played(tmp_path / "demo.db").read_bytes()
    assert "not the demo's own" in run("demo", "--dir", tmp_path, status=2).stderr
    assert (tmp_path / "demo.db").read_bytes() == before


def test_the_readme_quotes_what_the_demo_really_prints(tmp_path):
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    quoted = readme.partition("```text\n")[2].partition("```")[0].splitlines()
    printed = run("demo", "--dir", tmp_path).stdout.splitlines()
    assert len(quoted) > 5
    assert [line for line in quoted if line not in printed] == []
