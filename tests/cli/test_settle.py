import pytest

from support.commands import one_json, run
from support.rule_files import PAYTABLE, in_place, variant

ROYAL, NOTHING, THREES = "As Ks Qs Js Ts", "2s 5h 7d 9c Js", "3s 3h Kd 8c 2d"
JACKPOT = ("caribbean-stud-progressive", "--side-bet=jackpot=1")


def command(player, rules, *more, ante=10):
    return ["settle", "--rules", rules, f"--ante={ante}", "--player", player, "--dealer", THREES, *more]


@pytest.mark.parametrize(
    ("after", "fee"),
    [
        ("Jh 5h 7d 9c Js", "10.00"),
        ("Js 9c 7d Jh 4c", "20.00"),
        ("Js 9c 6d Jh 4c", "30.00"),
        ("Js Tc 6d Jh 4c", "20.00"),
        ("Jd Tc 6d Jh 4c", "10.00"),
    ],
)
def test_the_fee_follows_from_the_cards_that_changed(after, fee):
    settled = one_json(*command(NOTHING, "oasis", "--after-exchange", after))
    assert (settled["outcome"], settled["wagers"][2]["stake"]) == ("win", fee)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ((NOTHING, "caribbean-stud", "--after-exchange=Jd Tc 6d Jh 4c"), "action_not_offered"),
        ((NOTHING, "caribbean-exchange", "--after-exchange=Js Tc 6d Jh 4c"), "exchange_size"),
        ((NOTHING, "oasis", "--after-exchange", NOTHING), "exchange_size"),
        ((NOTHING, "oasis", "--after-exchange=Jd Tc 6d Jh 4c", "--exchanged=2"), "exchange_size"),
        ((NOTHING, "oasis", "--after-exchange=Jd Tc 6d Jh 4c", "--fold"), "bet_forced"),
        ((NOTHING, "oasis", "--after-exchange=Jd Tc 6d Jh 3s"), "card_repeated"),
        ((NOTHING, "oasis", "--exchanged=2"), "exchange_incomplete"),
        ((THREES, "oasis"), "card_repeated"),
        ((NOTHING + " Ac", "oasis"), "card_count"),
        ((NOTHING, "oasis", "--ante=0"), "ante_outside_limits"),
        ((NOTHING, "oasis", "--ante=-10"), "ante_outside_limits"),
        ((NOTHING, "oasis", "--meter=100"), "side_bet_not_offered"),
        ((NOTHING, "showdown-five"), "not_caribbean"),
        ((ROYAL, *JACKPOT), "meter_needed"),
        ((ROYAL, *JACKPOT, "--meter=-1"), "bad_amount"),
    ],
)
def test_what_could_not_have_happened_is_refused_by_name(arguments, code):
    assert f'"code": "{code}"' in run(*command(*arguments), "--json", status=2).stderr


@pytest.mark.parametrize(("player", "net"), [(ROYAL, "123455.78"), ("9h 8h 7h 6h 5h", "12344.67")])
def test_a_share_comes_from_the_meter_exactly_as_shown_even_after_a_fold(player, net):
    assert one_json(*command(player, *JACKPOT, "--meter=123456.78", "--fold"))["wagers"][-1]["net"] == net


def test_a_fixed_prize_needs_no_meter():
    assert "fixed prize" in one_json(*command("Ah 9h 7h 6h 5h", *JACKPOT))["explanation"]


def test_the_cap_limits_the_bet_alone_and_records_what_it_withheld():
    settled = one_json(*command(ROYAL, JACKPOT[0], ante=100))
    assert (settled["net"], settled["wagers"][1]["withheld"]) == ("5100.00", "15000.00")
    assert "wins 20000.00 USD at 100 to 1. The cap limits this to 5000.00 USD" in settled["explanation"]


@pytest.mark.parametrize(("dealer", "net"), [("3s 3h Kd 8c 2d", "-5.00"), ("3s 3h 8c 2d Kd", "35.00")])
def test_five_plus_one_uses_the_dealers_last_card(dealer, net):
    arguments = command("Ks Kh 4c 7d 9c", "caribbean-stud-5plus1", "--side-bet=five_plus_one=5")
    assert one_json(*arguments, "--dealer", dealer)["wagers"][-1]["net"] == net


@pytest.mark.parametrize(
    ("rules", "net"),
    [
        ("caribbean-exchange", "150.00"),
        ("caribbean-stud", "150.00"),
        ("caribbean-stud-progressive", "150.00"),
        ("caribbean-stud-5plus1", "210.00"),
        ("oasis", "150.00"),
    ],
)
def test_each_variant_pays_a_full_house_by_its_own_table(rules, net):
    assert one_json(*command("Qs Qh Qd 5c 5s", rules))["net"] == net


def test_a_joker_makes_five_of_a_kind_and_can_be_the_dealers():
    five = one_json(*command("Js Jh Jd Jc JK", "caribbean-joker"))
    assert (five["net"], five["wagers"][1]["odds"]) == ("2010.00", "100 to 1")
    against = one_json(*command("Js Jh 4d 4c 9s", "caribbean-joker"), "--dealer=3s 3h Kd 8c JK")
    assert (against["outcome"], against["net"]) == ("lose", "-30.00")


@pytest.mark.parametrize(
    ("player", "odds"),
    [
        ("As Ks Qs Js Ts", 1000),
        ("3d 4d 5d 6d Qh", 200),
        ("2s 2h 2c 9d Qh", 100),
        ("2s 2h 9c 9d Qh", 20),
        ("4d 7d 9d Jd Qh", 15),
        ("Ah 3c 4d 5s Qh", 10),
        ("2s 2h 7c 9d Qh", 7),
        ("2s 9h 7c 9d Qh", -1),
    ],
)
def test_five_plus_one_pays_its_table_even_after_a_fold(player, odds):
    settled = one_json(*command(player, "caribbean-stud-5plus1", "--side-bet=5+1=2", "--fold"))
    assert (settled["wagers"][-1]["net"], settled["net"]) == (f"{2 * odds}.00", f"{2 * odds - 10}.00")


@pytest.mark.parametrize(("ante", "withheld"), [("25", "0.00"), ("25.01", "2.00")])
def test_the_cap_bites_only_above_it(ante, withheld):
    bet = one_json(*command(ROYAL, JACKPOT[0], ante=ante))["wagers"][1]
    assert (bet["net"], bet["withheld"]) == ("5000.00", withheld)


def test_the_jackpot_is_outside_the_cap():
    assert one_json(*command(ROYAL, *JACKPOT, "--meter=50000", ante=100))["net"] == "55099.00"


def test_a_meter_without_a_jackpot_bet_is_pointed_out():
    assert "--side-bet jackpot" in run(*command(ROYAL, JACKPOT[0], "--meter=50000")).stderr
    assert run(*command(ROYAL, *JACKPOT, "--meter=50000")).stderr == ""


def test_an_operators_own_file_settles_with_its_own_odds_and_multiple(tmp_path):
    table = in_place(PAYTABLE.replace("two_pair: 2 to 1", "two_pair: 3 to 2"))
    (tmp_path / "own.yaml").write_text(variant(f"bet_multiple: 3\n{table}"))
    settled = one_json(*command("Js Jh 4d 4c 9s", tmp_path / "own.yaml", ante="5.01"))
    assert settled["wagers"][1] == {
        "name": "bet",
        "stake": "15.03",
        "odds": "3 to 2",
        "withheld": "0.00",
        "dropped": "1/2",
        "net": "22.54",
    }


@pytest.mark.parametrize("option", ["--player", "--dealer", "--after-exchange", "--ante", "--meter"])
def test_a_refusal_names_the_option_at_fault(option):
    assert f"{option}: 'Xx'" in run(*command(NOTHING, "oasis"), f"{option}=Xx", status=2).stderr
