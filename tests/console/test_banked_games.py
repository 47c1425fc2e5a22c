"""The console, the replay and the statement of a banked game come from its description alone."""

import re
from html import unescape

import pytest

import housebook
from housebook import games
from housebook.engine.cards import PACK
from housebook.engine.round import Move, Stake
from housebook.language.words import Words
from housebook.present.games.cards import face
from housebook.rules.loader import load, load_text, shipped_variants
from support.casino import Casino
from support.service import Served

BANKED = [name for name in shipped_variants() if load(name).rules.game == "banked"]
LABEL = "<i>Ah 5s</i> `x`"
OUR_OWN = f"""\
name: our-own
game: banked
cards: {{seat: 3, board: 2}}
wagers:
  odd: {{label: {{en: "{LABEL}", de: Seltsam}}, stake: 2, pays: {{pair: 1, high_card: lost}}}}
side_bets:
  lucky:
    label: {{en: "Td & more"}}
    stake: {{min: 1, max: 5}}
    cards: {{seat: 3}}
    ranking: three_card
    pays: {{flush: 3, five_high: 1 to 2}}
"""


@pytest.fixture(scope="module")
def casino(tmp_path_factory):
    """Its own, or a compliance check of the shared one would analyse each of these games."""
    with Casino(tmp_path_factory.mktemp("banked")) as casino:
        yield casino


@pytest.fixture(scope="module")
def served(casino):
    with Served(casino.floor) as served:
        yield served


def drawn(html, language="en"):
    """Each row of cards on a page. None is a card face down."""
    codes = {face(card, Words(language)).name: card for card in (*PACK, None)}
    rows = re.findall(r'<span class="cards">(.*?)</span>', html, re.DOTALL)
    return [[codes[unescape(name)] for name in re.findall(r'aria-label="([^"]+)"', row)] for row in rows]


def start(casino, table, rules, *moves, **stakes):
    casino.approve_rules(table, rules)
    round = casino.start(table, **stakes)
    for move in moves:
        casino.floor.tables.decide("dealer", round, move)
    return round


def test_the_board_turns_street_by_street_and_a_raise_shows_at_once(casino, person):
    moves = (Move(1, "check"), Move(2, "raise", multiple=4), Move(1, "check"), Move(1, "raise", multiple=1))
    round, auditor = start(casino, "holdem", "ultimate-texas-holdem", *moves, seats=2), person("auditor")
    replayed = housebook.replay(casino.path, round)
    board, dealer = replayed["board"], replayed["dealer"]["cards"]
    events = ["deal", "check", "raise", "board", "check", "board", "raise", "settle"]
    assert [step["event"] for step in replayed["steps"]] == events
    assert [seat["decisions"] for seat in replayed["seats"]] == [["check", "check", "raise:1"], ["raise:4"]]
    for step, face_up in enumerate((0, 0, 0, 3, 3, 5, 5, 5), 1):
        page = auditor.get(f"/rounds/{round}", step=step)
        assert drawn(page.text)[:2] == [
            dealer if step == 8 else [None] * 2,
            board[:face_up] + [None] * (5 - face_up),
        ]
        assert ("<bdi>Play</bdi> 20.00 USD" in page.text) == (3 <= step < 8)


def test_an_open_round_shows_each_stake_and_no_card(casino, person):
    round = start(casino, "flop", "casino-holdem", Move(1, "raise", multiple=2), seats=2)
    first, second = (seat["stakes"] for seat in housebook.replay(casino.path, round)["seats"])
    assert sorted(first.values()) == ["10.00", "5.00"] and second == {"ante": "5.00"}
    page = person("manager1").get(f"/rounds/{round}").text
    assert not any(map(any, drawn(page))) and "The board turns up 3 cards" in page


def test_a_dealer_is_shown_the_raises_that_are_open(casino, person):
    round = start(casino, "raises", "ultimate-texas-holdem")
    said = person("dealer").read("/")
    offered = said.partition(f"In {round}, seat 1 is to decide.")[2].partition("Its rules")[0]
    assert re.findall(r"multiple \d|check|fold", offered) == ["multiple 3", "multiple 4", "check"]


def test_a_void_shows_a_player_only_what_the_table_saw(casino, person):
    round = start(casino, "stuck", "ultimate-texas-holdem", Move(1, "check"))
    casino.floor.tables.void("manager1", round, "Stuck")
    replayed = housebook.replay(casino.path, round)
    page = person("auditor").get(f"/rounds/{round}/seats/1/statement").text
    seen = replayed["seats"][0]["dealt"] + replayed["board"]
    assert len(seen) == 5 and [*replayed["board"], None, None] in drawn(page)
    assert {card for card in PACK if face(card).name in page} == set(seen)


@pytest.mark.parametrize("name", BANKED)
def test_every_shipped_game_has_its_pages_and_statements(casino, person, name):
    rules, table, auditor = load(name).rules, name[:20], person("auditor")
    side_bets = dict.fromkeys(games.side_bets(rules), 100)
    round = start(casino, table, name, seats=2, side_bets=side_bets)
    casino.finish(round, "always-bet")
    replayed = housebook.replay(casino.path, round)
    assert (replayed["dealer"] is None) == (rules.cards.dealer == 0)
    assert len(replayed["board"]) == rules.cards.board
    assert ("<h2>Dealer</h2>" in auditor.get(f"/rounds/{round}").text) == bool(rules.cards.dealer)
    assert "Ace-King" not in auditor.read(f"/tables/{table}") + auditor.read(f"/rules/{name}")
    own, other = replayed["seats"]
    table_saw = {*own["dealt"], *replayed["board"], *(replayed["dealer"] or {"cards": ()})["cards"]}
    for language in ("en", "de", "es", "uk"):
        page = auditor.get(f"/rounds/{round}/seats/1/statement", lang=language)
        said = auditor.words(page).partition("}")[2].rpartition("}")[2]
        assert {card for row in drawn(page.text, language) for card in row} == table_saw
        assert other["player"] not in said.split() and not re.search(r"\b[2-9TJQK][cdhs]\b", said)
        assert bool(re.search(r"\b(the|The|player|wins)\b", said)) == (language == "en")
        payout = page.text.partition("<tbody>")[2].partition("</tbody>")[0]
        assert payout.count("<tr>") == len(own["wagers"])


def test_a_game_of_ones_own_with_no_dealer_or_decision_keeps_its_labels_as_text(casino, person):
    rules, auditor = load_text(OUR_OWN, "own.yaml").rules, person("auditor")
    round = start(casino, "own", rules, stakes=[Stake("p1", 500, {"lucky": 100})])
    statement = f"/rounds/{round}/seats/1/statement"
    for path in (f"/rounds/{round}", f"/rounds/{round}?step=1", "/tables/own", statement):
        page = auditor.get(path).text
        assert LABEL in unescape(page) and "Td & more" in unescape(page), path
        assert "<i>" not in page and "A♥ 5♠&lt;" not in page and "10♦ &amp;" not in page, path
    assert "Seltsam 10,00 USD" in auditor.read(statement, lang="de")
    (seat,) = housebook.replay(casino.path, round)["seats"]
    marked = re.findall(r'<tr class="paid">.*?"figure">(.*?)<', auditor.get(statement).text)
    assert marked == [wager["odds"] or "lost" for wager in seat["wagers"]]
