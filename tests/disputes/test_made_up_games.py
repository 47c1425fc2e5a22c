"""Any banked game that can be described has a replay and statements, whether its round settles or is void."""

import random
import re
from html import unescape

import pytest

from housebook.audit.disputes.replay import replay
from housebook.audit.log.reader import read
from housebook.engine.cards import PACK
from housebook.language.words import Words
from housebook.present.disputes.replay_reply import story_json
from housebook.present.disputes.statement import statement
from housebook.present.games.cards import face
from support import banked
from support.casino import Casino


@pytest.fixture(scope="module")
def casino(tmp_path_factory):
    with Casino(tmp_path_factory.mktemp("made-up")) as casino:
        yield casino


def play(casino, table, chance):
    """Returns the round, and the table's last view of it."""
    rules, tables = casino.rules_at(table), casino.floor.tables
    round = casino.start(table, banked.random_stakes(chance, rules, 2))
    while open_round := casino.floor.state.open_rounds.get(table):
        if chance.random() < 0.15:
            tables.void("manager1", round, "Stuck")
        else:
            tables.decide("dealer", round, banked.random_move(chance, rules, open_round.play))
    return round, tables.view("dealer", round, 1)


@pytest.mark.parametrize("seed", range(20))
def test_a_statement_shows_what_its_seat_could_see_and_accounts_for_every_wager(casino, seed):
    chance, table = random.Random(seed), f"t{seed}"
    casino.approve_rules(table, banked.rules_from(banked.describe(chance)))
    for language in ("en", "de", "es", "uk"):
        round, view = play(casino, table, chance)
        created, replayed = read(casino.path, lambda log, round=round: (log.created, replay(log, round)))
        told, words = story_json(replayed, created), Words(language)
        assert told["verified"] and told["board"] == list(view.board)
        page, own = unescape(statement(created, replayed, 1, words)), view.seats[0]
        names = set(re.findall(r'aria-label="([^"]+)"', page))
        seen = {*own.hand.cards, *view.board, *(view.dealer.cards if view.dealer else ())}
        assert {card for card in PACK if face(card, words).name in names} == seen
        payout = page.partition("<tbody>")[2].partition("</tbody>")[0]
        nets = [words.money(view.currency, wager.net) for wager in own.wagers]
        assert re.findall('"figure">(.*?)<', payout) == nets
        staked = {wager.name: view.currency.text(wager.stake) for wager in own.wagers if wager.stake}
        assert told["seats"][0]["stakes"] == staked
