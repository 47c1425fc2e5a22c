"""`/metrics`, read with Prometheus's own parser."""

from support.service import refusal, scraped


def test_rounds_refusals_commits_and_open_rounds_are_counted(casino, served):
    before = scraped(served)
    casino.play(3)
    casino.start()
    for table in ("a", "b"):
        served.api("auditor").get(f"/tables/{table}/history")
    after = scraped(served)
    assert (before["rounds_total"], before["open_rounds"]) == (0, 0)
    assert (after["rounds_total"], after["open_rounds"]) == (4, 1)
    assert after["refusals_total", "no_such_table"] == 2
    assert after["commit_seconds_count"] - before["commit_seconds_count"] == 2


def test_it_needs_a_token_of_the_back_office(served):
    assert refusal(served.client().get("/metrics")) == (401, "sign_in_needed")
    assert refusal(served.client(served.token("dealer")).get("/metrics")) == (403, "wrong_role")


def test_a_gauge_with_nothing_to_read_has_no_sample(served):
    served.service.metrics.gauge("unknown", "Help.", lambda: None)
    served.service.metrics.gauge("known", "Help.", lambda: {"a": 2}, label="which")
    figures = scraped(served)
    assert "unknown" not in figures and figures["known", "a"] == 2
