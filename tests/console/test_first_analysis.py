"""A compliance check does not leave its page standing still during a first analysis."""

from housebook.rules.loader import load
from support.casino import Casino
from support.service import Served


def test_a_compliance_check_gives_the_progress_of_a_first_analysis(tmp_path, monkeypatch, person):
    monkeypatch.setenv("HOUSEBOOK_CACHE", str(tmp_path / "cache"))
    with Casino(tmp_path) as casino:
        casino.approve_rules("main", load("ultimate-texas-holdem").rules)
        with Served(casino.floor) as served:
            auditor = person("auditor", at=served)
            check = auditor.send("/compliance", "/compliance", profile="malta")
    assert check.status_code == 503 and "refresh" not in check.headers
    assert "ultimate-texas-holdem are not yet known" in auditor.words(check)
