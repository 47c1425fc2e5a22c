"""The page's JavaScript is a second implementation. Here it is set against the first."""

import json
from collections import Counter
from hashlib import shake_256
from random import Random

import pytest

from housebook.engine import shuffle
from housebook.engine.cards import JOKER, fresh_deck
from housebook.engine.pays import least_strengths
from housebook.engine.ranking import RANKINGS, category_of, strength_in
from housebook.engine.rules import canonical_json, to_document
from housebook.language.comparison import why
from housebook.language.words import Words
from support import banked
from support.checker_page import assert_forgeries_judged_alike, our_verdict, verdicts
from support.forged_fields import forgeries
from support.forgery import spelled
from support.signed_rounds import CREATED, random_round, signed_file, signed_under, varied_rules


def test_shake_256_is_that_of_hashlib(page):
    messages = [Random(size).randbytes(size) for size in (*range(140), 271, 272, 273, 1000)]
    found = page.evaluate(
        """(messages) => messages.map((message) => {
            const stream = shake256(fromHex(message));
            return toHex(Array.from({ length: 300 }, () => stream.next().value));
        })""",
        [message.hex() for message in messages],
    )
    assert found == [shake_256(message).hexdigest(300) for message in messages]


def test_the_shuffle_of_the_largest_deck_which_skips_words_is_the_engines(page):
    seeds = [bytes([number]) * 32 for number in range(20)]
    found = page.evaluate(
        "(seeds) => seeds.map((seed) => shuffled({ decks: 8, jokers: 16 }, fromHex(seed), 'é', 432).join())",
        [seed.hex() for seed in seeds],
    )
    assert found == [",".join(shuffle.deal(fresh_deck(8, 16), seed, "é", 432)) for seed in seeds]


@pytest.mark.parametrize("count", [6000, pytest.param(200_000, marks=pytest.mark.slow)])
def test_hands_rich_in_rare_categories_are_ranked_as_the_engine_ranks_them(page, count):
    chance, hands = Random(count), []
    for _ in range(count):
        if chance.random() < 0.3:
            size = chance.randint(2, 7)
            ranking = "three_card" if size == 3 and chance.random() < 0.8 else "five_card"
            hands.append((ranking, banked.rich_deck(chance, 12)[:size], ()))
        else:
            deck = banked.rich_deck(chance, chance.choice([8, 13, 20])) * chance.randint(1, 3)
            cards = chance.sample(deck + (JOKER,) * chance.choice([0, 1, 2, 7]), chance.randint(5, 7))
            hands.append(("five_card", cards, chance.choice([(), (), ("2",), ("5", "J", "A")])))
    found = page.evaluate(
        "(hands) => JSON.parse(hands).map((it) => strengthIn(...it)).join()", json.dumps(hands)
    )
    expected = [strength_in(*hand) for hand in hands]
    assert list(zip(hands, map(int, found.split(",")), strict=True)) == list(
        zip(hands, expected, strict=True)
    )
    assert set(map(category_of, expected)) == set(RANKINGS["five_card"])
    least = page.evaluate("(names) => names.map((it) => Object.fromEntries(LEAST_HANDS[it]))", list(RANKINGS))
    assert least == list(map(least_strengths, RANKINGS))


def test_what_decides_between_two_hands_is_said_as_a_statement_says_it(page):
    chance, pairs = Random(4), []
    for _ in range(150):
        ranking, size = chance.choice([("five_card", 5), ("five_card", 5), ("three_card", 3)])
        deck = banked.rich_deck(chance, chance.choice([8, 13, 30])) * (2 if size == 5 else 1)
        *kept, one, other = chance.sample(deck, size + 1)
        pairs.append([strength_in(ranking, [*kept, last], ()) for last in (one, other)])
    for language in ("en", "de", "es", "uk"):
        page.select_option("#language", language)
        said = page.evaluate("(pairs) => pairs.map((it) => comparisonWords(...it))", pairs)
        assert said == [why(Words(language), *pair) for pair in pairs]
    assert len({it.partition(":")[0] for it in said}) >= 12


_REPLAY_ALL = """async (tables) => {
    const codes = [];
    for (const [document, rounds] of JSON.parse(tables)) {
        const rules = await rulesOf({ rules: document }, readEntry(rounds[0][0]));
        for (const texts of rounds) {
            const [start, ...decisions] = texts.map(readEntry);
            const [end, report] = [decisions.pop(), emptyReport()];
            await replay(report, rules, { start, decisions, end, sequels: [] });
            const found = report.findings.map(({ code }) => code).join();
            codes.push(same(report.result, end.result) ? found : "differs");
        }
    }
    return JSON.stringify(codes);
}"""


def _features(entries):
    end = entries[-1]
    meter, wagers = (
        end["result"].get("meter", {}),
        [it for seat in end["result"]["seats"] for it in seat["wagers"]],
    )
    yield from (end["kind"], *(seat["outcome"] for seat in end["result"]["seats"]))
    yield from (key for entry in entries[1:-1] for key in (entry["action"], *entry))
    yield from (key for part in (meter, *wagers) for key, value in part.items() if value)
    yield from ("bonus" for wager in wagers if wager["name"].endswith(".bonus"))


@pytest.mark.parametrize("count", [800, pytest.param(10_000, marks=pytest.mark.slow)])
def test_seeded_rounds_of_every_game_have_the_engines_result(page, count):
    chance, tables, seen = Random(count), [], Counter()
    all_rules = varied_rules() * (count // 750)
    all_rules += [banked.rules_from(banked.describe(chance)) for _ in range(count // 20 - len(all_rules))]
    for rules in all_rules:
        rounds = [random_round(chance, rules) for _ in range(20)]
        seen.update(feature for entries in rounds for feature in _features(entries))
        tables.append(
            (canonical_json(rules).decode(), [[spelled(it).decode() for it in one] for one in rounds])
        )
    assert Counter(json.loads(page.evaluate(_REPLAY_ALL, json.dumps(tables)))) == {"": count}
    assert set(seen) >= {
        *(
            "round.voided",
            "win",
            "lose",
            "push",
            "fold",
            "no_game",
            "automatic",
            "show",
            "exchange",
            "withdraw",
        ),
        *("bonus", "withheld", "dropped", "envy", "prizes", "released", "reserved", "new"),
    }


def test_a_whole_file_of_every_game_passes(page):
    files = [signed_file(rules, random_round(Random(1), rules)) for rules in varied_rules()]
    assert verdicts(page, files) == list(map(our_verdict, files)) == [("passed", set())] * len(files)


def _forged_files(rules, entries):
    """A forger with the key changes one field of an entry or of the rules, and signs again."""
    document = to_document(rules)
    for change, (created, *forged) in forgeries([CREATED, *entries]):
        yield change, (document, forged, created)
    for change, forged in forgeries(document):
        yield change, signed_under(forged, entries)


@pytest.mark.parametrize("share", [0.012, pytest.param(1, marks=pytest.mark.slow)])
def test_each_forged_field_fails_the_page_if_and_only_if_it_fails_the_command(page, share):
    chance, files = Random(2), {}
    for number, rules in enumerate(varied_rules()):
        entries = random_round(chance, rules, seats=2, void=0.1, timeout=0.3)
        for change, forged in _forged_files(rules, entries):
            if chance.random() < share:
                files[f"{number} {rules.name}: {change}"] = signed_file(*forged)
    assert_forgeries_judged_alike(page, files)
