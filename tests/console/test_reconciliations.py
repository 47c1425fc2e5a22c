"""A reconciliation has an address of its own, and a download that can be filed by itself."""

import csv
import hashlib
import re
from decimal import Decimal

from housebook.server.console.reconcile import MAX_RESULTS_KEPT
from support.sheets import HEADER, ROWS, as_csv


def uploaded(user, rows, name="night.csv", **fields):
    files = {"file": (name, as_csv([HEADER, *rows]))}
    return user.send("/reconcile", "/reconcile", files, rules="caribbean-stud", **fields)


def downloaded(user, page):
    reply = user.get(re.search(r'href="(/reconcile/findings[^"]*)"', page.text)[1])
    return reply, list(csv.DictReader(reply.content.decode("utf-8-sig").splitlines()))


def test_a_result_is_still_there_after_going_back_to_it(person):
    auditor = person("auditor")
    first = uploaded(auditor, ROWS, decimal_mark="point")
    second = uploaded(auditor, ROWS[:2], "day.csv")
    assert first.request.method == "GET" and first.url.params["id"] in second.text
    again = auditor.get(str(first.url))
    assert "Underpaid: 500.00 USD" in again.text and re.search('value="point" selected', again.text)
    assert len(downloaded(auditor, first)[1]) == 3
    assert person("manager1").get(str(first.url)).status_code == 404


def test_the_download_names_the_file_rules_totals_who_and_when_and_what_is_owed(person, served):
    auditor = person("auditor")
    page = uploaded(auditor, [*ROWS, ["Checked by", "=A1"]], "=night.csv")
    reply, (totals, *findings, note) = downloaded(auditor, page)
    assert (totals["file"], totals["rules"], totals["checked_by"]) == (
        "'=night.csv",
        "caribbean-stud",
        "auditor",
    )
    sent = as_csv([HEADER, *ROWS, ["Checked by", "=A1"]])
    assert totals["file_sha256"] == hashlib.sha256(sent).hexdigest()
    assert (totals["overpaid"], totals["underpaid"], totals["currency"]) == ("2.00", "500.00", "USD")
    day = served.service.calendar.shown(served.service.floor.journal.now)[:10]
    assert totals["checked_at"].startswith(day) and day in reply.headers["content-disposition"]
    assert [Decimal(finding["owed"]) for finding in findings] == [500, -2]
    assert "Checked by" in note["message"]


def test_a_clean_file_has_a_download_too(person):
    auditor = person("auditor")
    houses = [[*ROWS[0][:5], "-50"]]
    _, (totals,) = downloaded(auditor, uploaded(auditor, houses, signs="reversed"))
    assert totals["underpaid"] == "0.00" and "Every row was paid as the rules say" in totals["message"]


def test_only_the_latest_results_are_kept(person):
    auditor = person("auditor")
    oldest, kept, *_ = (uploaded(auditor, ROWS).url for _ in range(MAX_RESULTS_KEPT + 1))
    assert auditor.get(str(kept)).status_code == 200
    assert f"Your last {MAX_RESULTS_KEPT} results are kept" in auditor.get(str(oldest)).text
