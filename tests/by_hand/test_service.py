"""A table that is dealt by hand, through the API and the console."""

from html import unescape

import housebook
from support.by_hand import DEALER, FLUSH, JACKPOT, record, seat
from support.service import Served, ok, refusal


def test_a_table_records_over_http_and_floor_shows_what_needs_a_person(casino):
    with Served(casino.floor) as served:
        table, manager = served.api("dealer"), served.browser("manager1")
        body = {"request_id": "one", "dealer": DEALER, "seats": [seat(player="<b>p1</b>", paid="40.00")]}
        view = ok(table.post("/tables/main/recorded-rounds", json=body))
        assert (view["round"], view["seats"][0]["net"], view["seats"][0]["owed"]) == (
            "main-1",
            "50.00",
            "10.00",
        )
        assert refusal(table.get("/rounds/main-1/seed")) == (409, "wrong_dealing")
        assert refusal(table.post("/tables/main/recorded-rounds", json={"seats": [seat()]})) == (
            422,
            "cards_needed",
        )
        with housebook.connect(served.url, token=served.token("dealer")) as dealer:
            won = dealer.record_round(
                "main", [seat(FLUSH, side_bets=JACKPOT)], dealer=DEALER, number=2, request_id="two"
            )
            paid = dealer.record_paid(won["round"], [{"seat": 1, "paid": "109"}], request_id="three")
        assert (paid["seats"][0]["held"], paid["seats"][0]["owed"]) == ("50.00", "0.00")
        floor = manager.get("/").text
        assert "&lt;b&gt;p1&lt;/b&gt;, at seat 1 of main-1, is owed 10.00 USD" in floor
        assert "Jackpot prize of 50.00 USD to seat 1 of main-2 waits" in floor
        page = unescape(manager.get("/rounds/main-1").text)
        assert "is owed 10.00 USD" in page and "the shuffle is not" in page and "Commitment" not in page
        assert FLUSH in manager.get("/changes/A1").text
        asked = {"seat": 1, "amount": "10", "reason": "Short"}
        change = ok(served.api("auditor").post("/rounds/main-1/adjustments", json=asked))
        assert (change["warnings"], change["account"]["net"], change["account"]["owed"]) == (
            [],
            "40.00",
            "10.00",
        )
        for name in ("A1", "A2"):
            ok(served.api("manager2").post(f"/changes/{name}/approve"))
        assert (
            "Mispayment" not in manager.get("/").text and "waits for a manager" not in manager.get("/").text
        )


def test_the_console_proposes_the_right_cards_and_shows_them_to_the_approver(casino):
    record(casino)
    record(casino, seat("As", []), dealer=None, misdeal="exposed_card")
    with Served(casino.floor) as served:
        auditor = served.browser("auditor")
        page = auditor.get("/rounds/main-1").text
        assert 'name="cards_1"' in page and f'value="{DEALER}"' in page
        form = {
            "csrf": page.partition('name="csrf" value="')[2].partition('"')[0],
            "dealer": DEALER,
            "reason": "Video",
        }
        sent = auditor.post(
            "/rounds/main-1/corrections",
            data=form | {"cards_1": "Js Jh Jd 4c 3s"},
            headers={"accept": "text/html"},
        )
        assert "3s appears twice" in sent.text
        sent = auditor.post("/rounds/main-1/corrections", data=form | {"cards_1": "Js Jh Jd 4c 9s"})
        shown = served.browser("manager1").get(sent.headers["location"]).text
        assert "from Js Jh 4d 4c 9s to Js Jh Jd 4c 9s" in shown and "seat 1 is due 20.00 USD more" in shown
        misdeal = auditor.get("/rounds/main-2").text
        assert "misdeal (exposed card)" in misdeal and "Propose the right cards" not in misdeal
