import html
import re

import pytest

from housebook.engine.cards import PACK
from housebook.language.words import Words
from housebook.present.games.cards import face
from housebook.present.pages import environment
from support.casino import played
from support.commands import one_json, run, run_json
from support.forgery import first, forging, tamper


def statement(db, round_id, seat=1, language="en", status=0):
    path = db.with_name("statement.html")
    path.unlink(missing_ok=True)
    run(
        "dispute",
        "statement",
        "--db",
        db,
        round_id,
        "--seat",
        seat,
        "--lang",
        language,
        "-o",
        path,
        status=status,
    )
    return path.read_text(encoding="utf-8") if path.exists() else None


def drawn(page):
    codes = {face(card).name: card for card in (*PACK, "JK", None)}
    return [codes[name] for name in re.findall(r'aria-label="([^"]+)"', page)]


def text(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page.partition("<main>")[2])).split())


def test_a_statement_draws_the_seats_cards_and_the_dealers_and_nothing_of_another_player(harbour):
    story, page = one_json("replay", "--db", harbour, "main-41"), statement(harbour, "main-41")
    seat = story["seats"][0]
    assert drawn(page) == seat["dealt"] + seat["final"] + story["dealer"]["cards"]
    assert f"Net by the rules {seat['net']} USD" in text(page)
    assert "3 March 2026, 05:00:00 CET" in page
    for private in ("second-guest", story["seed"], "Private to the other seat", "7.00 USD", "manager1"):
        assert private not in page
    assert not re.search(r"\b[2-9TJQKA][cdhs]\b", text(page))


def test_a_showdown_statement_holds_no_other_seats_cards(harbour):
    for seat in one_json("replay", "--db", harbour, "pot-3")["seats"]:
        page = statement(harbour, "pot-3", seat["seat"])
        assert set(drawn(page)) == set(seat["dealt"])
        assert re.findall(r"\bp\d\b", text(page)) == [seat["player"]]


def test_a_void_keeps_the_dealers_cards_down_and_its_reason_from_the_player(harbour):
    page = statement(harbour, "main-42")
    assert drawn(page)[5:] == [None] * 4 + [
        one_json("replay", "--db", harbour, "main-42")["dealer"]["upcard"]
    ]
    assert "Spill" not in page


def test_typed_text_stays_text_and_nothing_is_fetched(harbour):
    page = statement(harbour, "main-42") + statement(harbour, "main-41")
    assert "<script>alert(1)</script>" in text(page)
    assert not re.search(r"<(script|i|b|link|img)\b|\x1b|https?:|url\(|\sstyle=", page)


def test_only_the_seats_approved_adjustments_are_shown(harbour):
    net = float(one_json("replay", "--db", harbour, "main-41")["seats"][0]["net"])
    page = text(statement(harbour, "main-41"))
    assert re.search("A1, [^,]*, [^,]* CET 5.00 USD", page)
    assert f"Net after adjustments {net + 5:.2f} USD" in page
    assert "A2" not in page
    assert "djustments" not in text(statement(harbour, "main-41", 2))


def test_only_a_test_log_is_marked_as_one(harbour, seeded):
    assert "TEST LOG" in statement(seeded, "main-1")
    assert "TEST LOG" not in statement(harbour, "main-1")


def test_the_paytables_mark_the_lines_that_paid(tmp_path):
    db = played(tmp_path / "test.db", "caribbean-stud-5plus1", 150, side_bets={"five_plus_one": 100})
    won = run_json("rounds", "find", "--db", db, "--hand", "trips", "--outcome", "win")[0]["round"]
    assert re.findall(r"→ (\D+\d+ to 1)", text(statement(db, won))) == [
        "Three of a kind 3 to 1",
        "Three of a kind 7 to 1",
    ]
    folded = run_json("rounds", "find", "--db", db, "--outcome", "fold")[0]["round"]
    assert "→" not in statement(db, folded)


@pytest.mark.parametrize("language", ["de", "es", "uk"])
def test_a_translated_statement_has_no_english_sentence(harbour, language):
    page = statement(harbour, "main-41", language=language)
    assert f'<html lang="{language}">' in page
    assert "20,00 USD" in page
    assert not re.search(r"\b(the|The|player|March)\b", text(page) + str(re.findall("aria-label.*", page)))


def test_a_mispaid_round_is_never_called_right(harbour):
    assert "payouts match the record" in statement(harbour, "main-41")
    with forging(harbour) as entries:
        seats = first(entries, "round.settled", round="main-41")["result"]["seats"]
        seats[0].update(net=seats[0]["net"] - 1200, hand=seats[1]["hand"])
    page = text(statement(harbour, "main-41", status=1))
    assert "The record of this round is not right" in page
    assert "The player is owed 7.00 USD. This takes the adjustments below into account." in page
    assert "payouts match the record" not in page
    assert not set(seats[1]["hand"]["cards"]) & set(re.findall(r"\w+", page))


def test_no_page_is_written_for_a_record_in_doubt_an_open_round_or_a_wrong_seat(harbour):
    assert statement(harbour, "main-43", status=2) is None
    assert statement(harbour, "main-41", 0, status=2) is statement(harbour, "main-41", 3, status=2) is None
    with forging(harbour) as entries:
        first(entries, "round.settled", round="main-2")["seed"] = "0" * 64
    tamper(
        harbour, "UPDATE entries SET entry = replace(entry, '\"net\":', '\"net\":0') WHERE subject = 'main-3'"
    )
    tamper(harbour, "UPDATE entries SET entry = replace(entry, 'house', 'mouse') WHERE subject = 'main-4'")
    for round_id in ("main-2", "main-3", "main-4"):
        assert statement(harbour, round_id, status=1) is None


@pytest.mark.parametrize("language", ["en", "de", "es", "uk"])
def test_every_card_is_told_apart_without_colour_and_has_its_own_name(language):
    card = environment().get_template("cards.html").module.card
    pictures = [str(card(code, face, Words(language))) for code in (*PACK, "JK", None)]
    assert len({re.sub(r'(class|aria-label)="[^"]*"', "", picture) for picture in pictures}) == 54
    assert len({re.search('aria-label="([^"]*)"', picture)[1] for picture in pictures}) == 54
