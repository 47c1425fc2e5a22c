"""Rounds that were dealt by hand, in the page and in the script."""

import json
from random import Random

import pytest

from housebook.audit.disputes import dispute_file
from housebook.audit.disputes.replay import replay
from housebook.audit.disputes.standalone import check_dispute
from housebook.audit.log.reader import read
from housebook.engine.rules import to_document
from housebook.floor.live_rollover import roll_over_live
from housebook.present.disputes.dispute_check import checked_lines
from support.by_hand import FLUSH, JACKPOT, ROYAL, by_hand, correct, pay, record, seat
from support.casino import Casino
from support.checker_page import as_bytes, assert_forgeries_judged_alike, choose, our_verdict, steps, verdicts
from support.commands import run
from support.forged_fields import forgeries
from support.rounds import shipped
from support.signed_rounds import CREATED, random_round, signed_file, signed_under


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Dispute files of a real log, by what happened in the round."""
    with Casino(tmp_path_factory.mktemp("by_hand")) as casino:
        tables = {"main": "caribbean-stud-progressive", "oasis": "oasis", "board": "ultimate-texas-holdem"}
        for table, rules in tables.items():
            casino.approve_rules(table, by_hand(rules))
        office, rounds = casino.floor.office, {}

        def recorded(name, *seats, **more):
            rounds[name] = record(casino, *seats, **more)["round"]
            return rounds[name]

        def prize():
            return next(iter(casino.floor.state.changes))

        royal, folded = seat(ROYAL, side_bets=JACKPOT), seat("", ["fold"], "p2")
        recorded("plain", seat(paid="50.00"), folded)
        recorded("short", seat(paid="40.00"))
        pay(casino, recorded("overpaid later"), "55.00")
        recorded("irregular", seat(ante="9000"), irregular="The pit allowed it")
        recorded("misdeal", seat("Js Jh", [], side_bets=JACKPOT), misdeal="exposed_card", reason="Dropped")
        recorded("foul", seat("Js Js", []), misdeal="foul_deck", reason="Two jacks of spades")
        recorded("exchange", seat(after_exchange="Js Jh 4d 4c 4s"), table="oasis")
        holdem = {"table": "board", "dealer": "2c 7d", "board": "Ah Kh 3s 9d Jc"}
        recorded("board", seat("As Ad", ["raise:4"]), seat("", ["check", "check", "fold"], "p2"), **holdem)
        office.approve(
            "manager2", correct(casino, recorded("corrected"), seats=[{"seat": 1, "cards": FLUSH}])
        )
        recorded("prize", royal)
        office.approve("manager2", prize())
        recorded("refused", royal)
        office.reject("manager2", prize(), "Not on the video")
        round_id = recorded("prize corrected", royal)
        office.reject("manager2", prize(), "Misread")
        office.approve("manager2", correct(casino, round_id, seats=[{"seat": 1, "cards": FLUSH}]))
        recorded("waiting", royal)

    def export(log):
        return {name: json.loads(dispute_file.export(log, replay(log, it))) for name, it in rounds.items()}

    return read(casino.path, export)


def script_says(file):
    try:
        return "\n".join(check_dispute.check(file, None))
    except check_dispute.FAILURES:
        return None


def parts_of(file):
    """Its rules, and the round's entries numbered from 1, to be signed again."""
    entries = [json.loads(it["entry"]) for it in file["entries"][1:]]
    for seq, entry in enumerate(entries, 1):
        entry |= {
            key: new for key, new in {"seq": seq, "prev": seq - 1, "round": "main-1"}.items() if key in entry
        }
    return json.loads(file["rules"]), entries


def test_both_checkers_take_each_kind_of_round_and_say_that_the_shuffle_is_not_proved(page, files):
    told = {
        "plain": "Net that the table says it paid",
        "short": "Seat 1: The player is owed 10.00 USD.",
        "overpaid later": "Seat 1: The player was overpaid by 5.00 USD.",
        "irregular": "recorded this round as irregular",
        "misdeal": "Misdeal: a card was exposed.",
        "foul": "The round was voided.",
        "exchange": "Full house (fours over jacks)",
        "board": "Three of a kind (aces)",
        "corrected": "Flush (queen high)",
        "prize": "from the jackpot",
        "refused": "A manager refused the jackpot prize",
        "prize corrected": "were corrected later",
        "waiting": "needs a manager's approval",
    }
    for name, file in files.items():
        verdict, text = choose(page, file)
        assert (verdict, told[name] in text) == ("passed", True), (name, text)
        assert "is proved. The shuffle is not." in text
        assert (steps(page)["payout"], steps(page)["shuffle"]) == ("proved", "unprovable")
        is_mispaid = name in ("short", "overpaid later", "corrected", "refused", "prize corrected")
        assert ("was not paid what the rules give" in text) == is_mispaid, name
        assert steps(page)["cards"] == ("unchecked" if name == "foul" else "proved")
        lines = checked_lines(dispute_file.check(as_bytes(file)))
        assert ("was not paid what the rules give" in list(lines)[-1].text) == is_mispaid, name
        said = script_says(file)
        assert "Shuffle: NOT PROVED" in said
        assert "Payout: not checked here" in said
        assert "Commitment" not in said
    assert FLUSH in script_says(files["corrected"])


def test_a_file_holds_only_what_followed_the_round_in_its_own_log(page, tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules("main", by_hand())
        record(casino)
        change = correct(casino, "main-1", seats=[{"seat": 1, "cards": FLUSH}])
        old, new = casino.path, tmp_path / "next.db"
        roll_over_live(casino.floor, "admin", new)
        casino.floor.office.approve("manager2", change)
        pay(casino, "main-1", "60")
    alone, chained = tmp_path / "alone.json", tmp_path / "chained.json"
    run("dispute", "export", "--db", old, "main-1", "-o", alone)
    said = run("dispute", "export", "--db", new, "--chain", "main-1", "-o", chained).stdout
    assert chained.read_bytes() == alone.read_bytes()
    assert (
        verdicts(page, [chained.read_bytes()]) == [our_verdict(chained.read_bytes())] == [("passed", set())]
    )
    assert "in a later log" in said


def test_a_seeded_tables_round_that_is_passed_off_as_dealt_by_hand_fails_both(page, files):
    rules = shipped("caribbean-stud")
    start, *decisions, end = random_round(Random(3), rules, void=0, timeout=0)
    bare_start = {key: it for key, it in start.items() if key not in ("shift", "commitment", "client_seed")}
    bare_end, said = (
        {key: it for key, it in end.items() if key != "seed"},
        {"by_hand": {"dealt_at": start["time"]}},
    )
    pairs = [(bare_start | said, bare_end), (start | said, end), (bare_start, bare_end), (start, bare_end)]
    forged = [signed_file(rules, [first | {"v": 2}, *decisions, last | {"v": 2}]) for first, last in pairs]
    # And the other way about.
    forged += [signed_file(*signed_under(to_document(by_hand()), [start, *decisions, end]))]
    assert verdicts(page, forged) == [("failed", {"wrong_dealing"})] * len(forged)
    assert [script_says(file) for file in forged] == [None] * len(forged)
    assert all("wrong_dealing" in our_verdict(file)[1] for file in forged)


def test_the_script_fails_cards_that_cannot_be(files):
    def forged(name, at, forge):
        document, entries = parts_of(files[name])
        assert script_says(signed_file(document, entries))
        forge(entries[at])
        return script_says(signed_file(document, entries))

    def twice(entry):
        entry["result"]["deal"][0]["cards"][0] = entry["result"]["seats"][0]["hand"]["cards"][0] = "3s"

    def short(entry):
        entry["result"]["deal"][-1]["cards"].pop()
        entry["result"]["seats"][0]["hand"]["cards"].pop()

    assert not forged("plain", -1, twice)
    assert not forged("corrected", -2, twice)
    assert not forged("exchange", -1, short)
    assert not forged("plain", -1, lambda it: it["result"]["dealer"]["cards"].reverse())
    assert not forged("plain", 0, lambda it: it.update(upcard="As"))
    assert not forged("foul", -1, lambda it: it.update(misdeal="other"))
    assert not forged("corrected", -1, lambda it: it.update(change="A99"))
    assert not forged("overpaid later", -1, lambda it: it.update(round="main-2"))


@pytest.mark.parametrize("share", [0.02, pytest.param(1, marks=pytest.mark.slow)])
def test_each_forged_field_fails_the_page_if_and_only_if_it_fails_the_command(page, files, share):
    chance, forged = Random(1), {}
    for name, file in files.items():
        document, entries = parts_of(file)
        for change, (created, *changed) in forgeries([CREATED, *entries]):
            if chance.random() < share and not change.startswith("[0]"):
                forged[f"{name}: {change}"] = signed_file(document, changed, created)
        forged[f"{name}: cut"] = signed_file(document, entries[:-1])
    assert_forgeries_judged_alike(page, forged)
