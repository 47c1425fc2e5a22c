"""For each automatic check, a log that passes it and one that fails it."""

import pickle
import shutil

import pytest

from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify_logs
from housebook.compliance.checks import CHECKS
from housebook.compliance.profile import TITLES, schema, shipped_profiles
from housebook.engine.errors import Refusal
from housebook.engine.ranking import strength
from housebook.engine.round import Stake
from housebook.engine.rules import rules_hash
from housebook.floor.keys import PrivateFiles
from housebook.floor.rollover import rollover
from support.casino import Casino, Clock, as_rules, played
from support.compliance import answer, answers, checked, profile_file, rigged, told
from support.forgery import first, forging, tamper
from support.rule_files import PAYTABLE, in_place, rules_of

JACKPOT = {"jackpot": 100}
DAY = 86_400


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    """Three days, two currencies, a rule change, a void, a showdown and a jackpot."""
    with Casino(tmp_path_factory.mktemp("honest")) as casino:
        casino.approve_rules("main", "caribbean-stud-progressive")
        casino.approve_rules("euro", rules_of("currency: EUR\nante: {min: 5, max: 500}"))
        casino.approve_rules("pot", "showdown-five")
        casino.play(40, stakes=(Stake("p1", 500, JACKPOT), Stake("p2", 2500, JACKPOT)))
        casino.floor.tables.void("manager1", casino.start(side_bets=JACKPOT), "A power cut")
        casino.clock.advance(DAY)
        casino.play(30, "euro")
        casino.play(5, "pot")
        casino.approve_rules("main", "caribbean-stud")
        casino.approve_rules("moved", "caribbean-stud-progressive")  # or nobody could win the meter
        casino.clock.advance(DAY)
        casino.play(10)
    return casino.path


@pytest.fixture
def copy(honest, tmp_path):
    return shutil.copytree(honest.parent, tmp_path / "copy") / honest.name


@pytest.fixture(scope="module")
def seeded(tmp_path_factory):
    """Enough rounds for the statistics, and the same ones every time."""
    return answers(checked(played(tmp_path_factory.mktemp("seeded") / "t.db", rounds=1200)))


@pytest.fixture
def casino(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
        yield casino


def statuses(result):
    return {id: found.status for id, found in answers(result).items() if id in CHECKS}


def test_every_check_in_the_schema_has_a_title_and_a_function():
    assert list(schema()["properties"]["checks"]["properties"]) == list(TITLES) == list(CHECKS)


@pytest.mark.parametrize("profile", shipped_profiles())
def test_an_honest_live_log_has_no_fail_under_any_profile(honest, profile):
    result = checked(honest, profile)
    assert result.ok
    assert statuses(result) == dict.fromkeys(CHECKS, "pass") | {
        "least_return": "warn" if profile in ("gli-19", "malta") else "manual",  # the jackpot bet, alone
        "shuffle": "warn",
        "return_monitor": "warn",
    }
    assert pickle.loads(pickle.dumps(result)) == result


def test_too_few_rounds_is_said_plainly_and_is_no_pass(honest):
    found = answers(checked(honest))
    assert found["shuffle"].evidence == "Too few rounds to judge: 86, and the tests need 1,000."
    assert found["return_monitor"].evidence == "Too few rounds to judge: 40, and a game needs 1,000."


def test_currencies_are_never_added_together(honest):
    wholes = [row for row in checked(honest).returns if row.whole and row.wager == "main"]
    assert [(row.currency.code, row.rounds) for row in wholes] == [("USD", 40), ("EUR", 30), ("USD", 10)]


def test_a_period_takes_its_own_rounds_and_the_rules_in_force_then(honest):
    def seen(**period):
        result = checked(honest, **period)
        return result.rounds, sorted(rules.name for rules in result.rules.values())

    assert seen(day="2026-03-01") == (41, ["caribbean-stud-progressive", "showdown-five", "test"])
    assert seen(day="2026-03-02") == (
        35,
        ["caribbean-stud", "caribbean-stud-progressive", "showdown-five", "test"],
    )
    assert seen(start="2026-03-03") == (
        10,
        ["caribbean-stud", "caribbean-stud-progressive", "showdown-five", "test"],
    )
    assert seen(end="2026-02-01") == (0, [])
    with pytest.raises(Refusal, match="reversed"):
        seen(start="2026-03-03", end="2026-03-01")


def test_a_test_log_fails_even_under_a_profile_that_does_not_ask(tmp_path):
    result = checked(played(tmp_path / "t.db"), profile_file(tmp_path, "voids"))
    assert statuses(result) == {"integrity": "pass", "live_log": "fail", "voids": "pass"}
    assert not result.ok


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE entries SET entry = replace(entry, '\"p1\"', '\"p9\"')",
        "UPDATE entries SET kind = 'round.decided' WHERE kind = 'round.voided'",
        "UPDATE entries SET entry = '{}' WHERE seq = 0",
        "DELETE FROM entries WHERE seq = 60",
        "DELETE FROM entries WHERE seq > 100",
        "DELETE FROM entries",
        "DELETE FROM head",
        "DROP TABLE tree",
        "DROP INDEX events_by_kind",
        "UPDATE entries SET time = x'00', seq = -5 WHERE seq = 30",
    ],
)
def test_on_a_damaged_log_integrity_fails_and_nothing_passes(copy, statement):
    tamper(copy, statement)
    found = statuses(checked(copy, start="2026-03-01"))
    assert found["integrity"] == "fail"
    assert "pass" not in found.values()


@pytest.mark.parametrize(
    "ruin", [lambda raw: raw[:20_000], lambda raw: raw.replace(b"CREATE VIEW", b"CREATE \xffIEW")]
)
def test_a_file_cut_short_or_garbled_fails_every_check(copy, ruin):
    copy.write_bytes(ruin(copy.read_bytes()))
    result = checked(copy)
    assert set(statuses(result).values()) == {"fail"}
    assert answers(result)["voids"].evidence.startswith("This check could not run.")


@pytest.mark.parametrize("cards", [["As"] * 5, ["Zz"] * 5, []])
def test_signed_cards_that_no_deck_holds_stop_the_monitor_and_not_the_command(copy, cards):
    with forging(copy) as entries:
        for entry in entries:
            if entry["kind"] == "round.settled":
                entry["result"]["seats"][0]["hand"]["cards"] = cards
    found = answers(checked(copy))
    assert (found["integrity"].status, found["return_monitor"].status) == ("fail", "fail")
    assert "could not run" in found["return_monitor"].evidence


def test_a_tail_cut_off_fails_only_against_a_checkpoint(casino, tmp_path):
    casino.play(3)
    casino.close()
    older = shutil.copy(casino.path, tmp_path / "older.db")
    casino.reopen()
    casino.play(3)
    casino.close()
    key, note = read(casino.path, lambda log: (log.verifier, log.note))
    assert "only consistent with itself" in answer(older, "integrity").evidence
    assert "tail_cut" in told(cut := answer(older, "integrity", key=key, checkpoints=[note]))
    anchored = answer(casino.path, "integrity", key=key, checkpoints=[note])
    assert (cut.status, anchored.status) == ("fail", "pass")
    assert "only consistent" not in anchored.evidence


def test_a_clock_that_stepped_back_is_a_warning_for_that_day_only(casino):
    casino.play(2, every=-30)
    assert answer(casino.path, "integrity", day="2026-03-01").status == "warn"
    assert "clock" in answer(casino.path, "integrity", day="2026-03-01").evidence  # all that Floor shows
    assert answer(casino.path, "integrity", day="2026-03-02").status == "pass"


def test_rules_that_nobody_approved_fail(seeded):
    assert seeded["approved_rules"].status == "fail"
    assert "played 1,200 rounds of caribbean-stud" in told(seeded["approved_rules"])


def test_rules_approved_by_their_own_proposer_fail(copy):
    with forging(copy) as entries:
        first(entries, "change.approved")["by"] = "manager1"
    assert answer(copy, "approved_rules").status == "fail"


def test_a_profile_can_name_the_only_rules_that_may_be_played(casino, tmp_path):
    for variant, status in (("caribbean-stud", "pass"), ("oasis", "fail")):
        profile = profile_file(
            tmp_path, "approved_rules", f"hashes: [{rules_hash(as_rules(variant)).upper()}]"
        )
        assert answer(casino.path, "approved_rules", profile).status == status


def test_the_least_return_names_its_basis_and_is_judged_on_it(casino, tmp_path):
    passed = answer(casino.path, "least_return", "malta")
    assert passed.status == "pass"
    assert "97.44% per unit wagered and 94.78% per Ante (exact)" in told(passed)
    for basis, status in (("wagered", "pass"), ("ante", "fail")):
        profile = profile_file(tmp_path, "least_return", "minimum: 95%", f"basis: {basis}")
        assert answer(casino.path, "least_return", profile).status == status


def test_a_cap_that_bites_only_at_high_antes_fails_the_least_return_while_it_is_in_force(casino):
    casino.clock.advance(DAY)
    casino.approve_rules("main", rules_of("max_payout: 300"))
    found = answer(casino.path, "least_return", "malta")
    assert found.status == "fail"
    assert "at an Ante of 500.00 USD" in found.details[0]
    assert answer(casino.path, "least_return", "malta", day="2026-03-01").status == "pass"


def test_the_least_return_finds_the_ante_that_loses_most_to_rounding(casino):
    table = in_place(PAYTABLE.replace("  pair: 1 to 1", "  pair: 5 to 4"))
    casino.approve_rules("main", rules_of(f"currency: JPY\nante: {{min: 2, max: 100}}\n{table}"))
    assert "at an Ante of 3 JPY" in told(answer(casino.path, "least_return"))


def test_a_profile_can_make_a_poor_side_bet_fail(honest, tmp_path):
    profile = profile_file(tmp_path, "least_return", "minimum: 85%", "side_bets: fail")
    assert answer(honest, "least_return", profile).status == "fail"


def test_honest_cards_and_payouts_pass_both_statistical_checks(seeded):
    assert (seeded["shuffle"].status, seeded["return_monitor"].status) == ("pass", "pass")


def test_chosen_cards_verify_and_yet_fail_the_shuffle(tmp_path):
    found = answers(checked(rigged(tmp_path / "t.db", 300, lambda cards: cards[0][1] in "dh")))
    assert (found["integrity"].status, found["shuffle"].status) == ("pass", "fail")


@pytest.mark.parametrize(("sign", "words"), [(1, "too high"), (-1, "too low")])
def test_a_dealer_made_to_lose_or_to_win_verifies_and_yet_fails_the_monitor(tmp_path, sign, words):
    def dealer_suits_us(cards):
        return (strength(cards[5:], ()) < strength(("2c", "2d", "3c", "4c", "5c"), ())) == (sign > 0)

    found = answers(checked(rigged(tmp_path / "t.db", 150, dealer_suits_us)))
    assert (found["integrity"].status, found["return_monitor"].status) == ("pass", "fail")
    assert words in found["return_monitor"].details[0]


@pytest.mark.parametrize("id", ["shuffle", "return_monitor"])
def test_a_rejection_at_the_profiles_level_is_only_a_warning(tmp_path, id):
    profile = profile_file(tmp_path, id, "level: 50%")
    logs = (played(tmp_path / f"{seed}.db", rounds=1050, seed=seed) for seed in "hgfedcba")
    rejected = next(found for log in logs if (found := answer(log, id, profile)).status != "pass")
    assert rejected.status == "warn"
    assert "Honest play does this in at most 1 check in 2." in rejected.evidence


def test_an_overpayment_signed_with_the_real_key_fails_the_replay_and_the_monitor(tmp_path):
    path = played(tmp_path / "t.db", rounds=400)
    with forging(path) as entries:
        for entry in entries:
            if entry["kind"] == "round.settled" and (seat := entry["result"]["seats"][0])["outcome"] == "win":
                seat["wagers"][1]["net"] += 5000
                seat["net"] += 5000
    found = answers(checked(path))
    assert (found["integrity"].status, found["return_monitor"].status) == ("fail", "fail")
    assert "too high" in found["return_monitor"].details[0]


def test_the_jackpots_account_is_shown_to_the_unit(honest):
    (line,) = answer(honest, "jackpot").details
    assert line.startswith("main, in USD: opening 0.00 + contributions 56.00 + house 10000.00 = prizes ")


@pytest.mark.parametrize("side", ["before", "after"])
def test_a_cent_skimmed_from_the_meter_fails_the_jackpot(copy, side):
    with forging(copy) as entries:
        first(entries, "round.settled", round="main-7")["result"]["meter"][side]["amount"] -= 1
    found = answer(copy, "jackpot")
    assert found.status == "fail"
    assert "first in main-7" in told(found)


def test_an_open_round_is_in_play_then_a_warning_then_a_failure(casino):
    casino.start()

    def after(minutes, **period):
        return answer(casino.path, "open_rounds", now=casino.clock.after(60 * minutes), **period).status

    assert [after(minutes) for minutes in (1, 31, 1441)] == ["pass", "warn", "fail"]
    assert (after(1441, end="2026-02-28"), after(1441, start="2026-03-02")) == ("warn", "fail")
    casino.close()
    assert after(1) == "warn"


def test_a_round_lost_in_a_rollover_is_a_warning(casino, tmp_path):
    casino.start()
    casino.close()
    private = PrivateFiles.of(casino.path, None)
    private.key.unlink()
    private.head_copy.unlink()
    new = tmp_path / "new.db"
    rollover(casino.path, new, sign_in=lambda *_: "admin", recover=None, clock=Clock())
    found = answers(checked(new))
    assert (found["open_rounds"].status, found["integrity"].status) == ("warn", "warn")
    assert "main-1 was left open" in told(found["open_rounds"])
    assert found["approved_rules"].status == "pass"


def test_a_period_that_reaches_into_another_log_is_a_warning(casino, tmp_path):
    casino.close()
    new = tmp_path / "new.db"
    rollover(
        casino.path, new, sign_in=lambda *_: "admin", recover=None, clock=Clock("2026-03-02T12:00:00.000Z")
    )
    days = ("2026-03-01", "2026-03-02", "2026-03-03")
    assert [answer(casino.path, "integrity", day=day).status for day in days] == ["pass", "warn", "warn"]
    assert [answer(new, "integrity", day=day).status for day in days] == ["warn", "warn", "pass"]
    assert answer(new, "integrity").status == "pass"


def test_play_that_goes_on_during_the_check_does_not_fail_it(casino, monkeypatch):
    def verify_after_more_play(*args, **named):
        casino.play(5)
        return verify_logs(*args, **named)

    casino.play(3)
    monkeypatch.setattr("housebook.compliance.comply.verify_logs", verify_after_more_play)
    result = checked(casino.path)
    assert (result.ok, result.rounds, result.verdict.rounds) == (True, 3, 3)


def test_one_tables_voids_warn_and_then_fail_however_busy_the_others_are(casino):
    casino.approve_rules("busy")
    casino.play(1100, "busy")
    found = []
    for more in (2, 1, 7):
        for _ in range(more):
            casino.floor.tables.void("manager2", casino.start(), "The cards fell")
        found.append(answer(casino.path, "voids"))
    assert [one.status for one in found] == ["pass", "warn", "fail"]
    assert found[-1].details == [
        "Table main: 10 of 10 rounds voided (100.00%), which is unusual.",
        "manager2 ordered 10 voids.",
    ]


def test_restarts_in_one_gaming_day_warn_and_then_fail(casino):
    def restart(times):
        for _ in range(times):
            casino.reopen()
            casino.play(1)
        return answer(casino.path, "shift_restarts").status

    assert restart(12) == "pass"
    casino.clock.advance(DAY)
    assert [restart(12), restart(1), restart(36)] == ["pass", "warn", "fail"]
    assert answer(casino.path, "shift_restarts", day="2026-03-01").status == "pass"


def test_one_nights_run_of_voids_is_not_lost_in_a_long_period(casino):
    casino.play(1100)
    casino.clock.advance(DAY)
    casino.play(5)
    for _ in range(10):
        casino.floor.tables.void("manager2", casino.start(), "The screen froze")
    found = answer(casino.path, "voids")
    assert found.status == answer(casino.path, "voids", day="2026-03-02").status == "fail"
    assert found.details[0] == "Table main on 2026-03-02: 10 of 15 rounds voided (66.67%), which is unusual."


@pytest.mark.parametrize(("day", "doubt"), [("2025-03-01", "before this log"), ("2027-03-01", "not begun")])
def test_a_period_in_the_wrong_year_does_not_pass_for_a_quiet_one(honest, day, doubt):
    found = answer(honest, "integrity", day=day)
    assert found.status == "warn"
    assert doubt in found.details[0]
