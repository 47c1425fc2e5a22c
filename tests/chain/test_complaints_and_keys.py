"""What an auditor needs for a round of an earlier log, also when that log has been moved away."""

import html

from support.by_hand import by_hand, record, seat
from support.casino import PASSWORD, Casino
from support.chains import copied, origin_of, roll
from support.commands import one_json, run
from support.service import Served, ok, refusal


def test_an_earlier_logs_key_is_given_by_its_origin_and_checks_its_dispute_file(three, tmp_path):
    first, _, newest = three.paths
    file, key = tmp_path / "round.json", tmp_path / "key.pub"
    run("dispute", "export", "main-1", "--db", first, "-o", file)
    key.write_text(run("key", "--db", newest).stdout)
    assert "its own key" in run("dispute", "check", file, "--key", key, status=1).output
    key.write_text(run("key", "--db", newest, "--origin", three.origins[0]).stdout)
    run("dispute", "check", file, "--key", key)


def test_an_answer_that_lacks_a_log_says_how_to_have_it_found(three, tmp_path):
    (alone,) = copied(tmp_path, three.paths[2])
    assert "earlier-logs.txt" in run("rounds", "find", "--db", alone, "--chain").stderr
    assert "earlier-logs.txt" not in run("rounds", "find", "--db", three.paths[2], "--chain").output


def test_a_complaint_shows_what_is_owed_or_that_its_round_could_not_be_checked(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules("main", by_hand())
        record(casino, seat(box=5, paid="40"))
        old, origin = casino.path, origin_of(casino.path)
        key = run("key", "--db", old).stdout
        roll(casino, tmp_path / "second.db")
        with Served(casino.floor) as served:
            api, client = served.api("auditor"), served.client(served.token("auditor"))
            client.headers["accept"] = "text/html"
            about = {"seat": 1, "category": "payout", "origin": origin}
            assert ok(api.post("/rounds/main-1/complaints", json=about))["warnings"] == []
            page = html.unescape(client.get("/complaints/K1").text)
            assert "p1, at box 5" in page and "is owed 10.00 USD" in page and origin in page
            link = f"/evidence/key?origin={origin}"
            assert link in client.get(f"/rounds/main-1?origin={origin}").text
            assert client.get(link).text == key == ok(api.get(f"/key?origin={origin}"))["key"] + "\n"

            old.rename(old.with_suffix(".archived"))
            (warning,) = ok(api.post("/rounds/main-4711/complaints", json=about))["warnings"]
            assert "could not be checked" in warning and "was not found" in client.get("/complaints/K2").text
            assert "earlier-logs.txt" in client.get("/rounds").text
            assert refusal(api.get(f"/key?origin={origin}"))[1] == "log_missing"
    asked = "complaint", "open", "main-9", "--seat", "1", "--category", "cards", "--origin", origin
    signed_in = "--db", casino.path, "--user", "auditor"
    told = run(*asked, *signed_in, env={"HOUSEBOOK_PASSWORD": PASSWORD}).stdout
    assert "Warning: main-9 could not be checked" in told
    assert one_json("complaint", "show", "K3", "--db", casino.path)["origin"] == origin
