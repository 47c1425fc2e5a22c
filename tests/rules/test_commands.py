import json
from hashlib import sha256
from pathlib import Path

import pytest

from housebook.audit.log.entries import TESTER
from housebook.engine.rules import rules_hash
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.rules.loader import shipped_variants
from support.commands import one_json, run, run_json
from support.rule_files import PAYTABLE, in_place, rules_of, variant

TOO_GENEROUS = PAYTABLE.replace("two_pair: 2", "two_pair: 3").replace("  pair: 1", "  pair: 2")


def test_list_names_every_shipped_variant():
    assert [row["name"] for row in run_json("rules", "list")] == shipped_variants()
    assert "Paytables: aa-bonus, casino-holdem-ante, generous, joker, " in run("rules", "list").stdout


def test_schema_prints_either_kind():
    assert "extends" in json.loads(run("rules", "schema").stdout)["properties"]
    assert one_json("rules", "schema", "paytable")["required"] == ["name", "pays"]


def test_the_hash_shown_is_the_sha256_of_the_document_shown():
    shown = one_json("rules", "show", "oasis")
    canonical = json.dumps(shown["rules"], sort_keys=True, separators=(",", ":"))
    assert sha256(canonical.encode()).hexdigest() == shown["hash"]


def test_what_show_prints_is_a_rule_file_with_the_same_hash(write):
    write("a.yaml", variant('description: "red \\e[31m \\u202e"', "caribbean-stud-progressive"))
    printed = run("rules", "show", "a.yaml").stdout
    assert printed.isascii()
    assert printed.startswith(f"# hash: {one_json('rules', 'show', write('b.yaml', printed))['hash']}\n")


def test_new_writes_a_copy_that_differs_only_in_its_name(write):
    assert one_json("rules", "new", "vip-room", "--from", "oasis")["file"] == "vip-room.yaml"
    copy, original = (one_json("rules", "show", spec)["rules"] for spec in ("vip-room.yaml", "oasis"))
    assert copy == original | {"name": "vip-room"}


def test_new_copies_a_paytable_too(write):
    run("rules", "new", "vip.yml", "--from", "standard")
    assert Path("vip.yml").read_text().startswith("format: 1\nname: vip\npays:\n  royal_flush: 100 to 1\n")


@pytest.mark.parametrize(
    ("name", "cause"), [("mine", "already exists"), ("", "has no value"), ("a\nb", "one line")]
)
def test_new_refuses_a_name_that_is_taken_or_unfit_and_writes_nothing(write, name, cause):
    write("mine.yaml", "precious")
    assert cause in run("rules", "new", name, status=2).stderr
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("mine.yaml", "precious")]


def test_validate_exits_1_for_a_problem_and_2_for_a_missing_file(write):
    good, bad = write("good.yaml", variant("", "showdown-five")), write("bad.yaml", variant("seat: 2"))
    first, second = run_json("rules", "validate", good, bad, status=1)
    assert (first["ok"], first["problems"], second["ok"]) == (True, [], False)
    assert second["problems"] == [
        {"file": "bad.yaml", "line": 3, "message": "unknown key 'seat'. Did you mean seats?"}
    ]
    assert "bad.yaml:3: unknown key" in run("rules", "validate", bad, status=1).stdout
    assert "bad.yaml:3: unknown key" in run("rules", "show", bad, status=2).stderr
    assert "no file gone.yaml" in run("rules", "validate", good, "gone.yaml", status=2).stderr


def test_validate_warns_of_a_variant_or_a_paytable_that_favours_the_player(write):
    files = write("room.yaml", variant(in_place(TOO_GENEROUS))), write("vip.yaml", TOO_GENEROUS)
    for result, line in zip(run_json("rules", "validate", *files), (3, 2), strict=True):
        (warning,) = result["warnings"]
        assert (result["ok"], warning["line"]) == (True, line)
        assert "favours the player" in warning["message"]


@pytest.mark.slow
@pytest.mark.parametrize("name", shipped_variants())
def test_no_shipped_variant_favours_the_player(name):
    if not name.startswith("showdown"):
        run("analyze", name)  # since `validate` does not wait for a slow analysis
    assert "favours" not in run("rules", "validate", name).stdout


def test_diff_gives_the_edge_at_the_least_and_the_greatest_ante():
    result = one_json("rules", "diff", "caribbean-stud", "caribbean-stud-progressive")
    edge = result["house_edge"]
    assert edge["before"] == edge["after"] == 1_041_372_912_372 / 19_933_230_517_200
    assert edge["greatest_ante"]["after"]["ante"] == "100.00"
    assert edge["greatest_ante"]["after"]["house_edge"] > edge["greatest_ante"]["before"]["house_edge"]
    assert list(result["side_bet_return"]["after"]) == ["jackpot"]
    assert "max_payout" in [change["key"] for change in result["changes"]]


def test_diff_warns_when_the_change_gives_the_game_away(write):
    printed = run("rules", "diff", "caribbean-stud", write("a.yaml", variant(in_place(TOO_GENEROUS)))).stdout
    assert "The pay for a pair changes from 1-to-1 to 2-to-1." in printed
    assert "before  5.2243%" in printed
    assert "Warning: the game favours the player" in printed


def test_a_showdown_has_no_edge_to_compare():
    result = one_json("rules", "diff", "showdown-five", "showdown-five")
    assert (result["changes"], result["house_edge"]["before"], result["house_edge"]["after"]) == (
        [],
        None,
        None,
    )


@pytest.mark.parametrize(
    "args",
    [
        "show",
        "show oasis --table main",
        "show oasis --db x.db",
        "show --db x.db",
        "diff oasis",
        "diff oasis oasis --table main",
    ],
)
def test_rules_come_from_a_file_or_from_a_table_and_never_both(args):
    assert "RULES" in run("rules", *args.split(), status=2).stderr.splitlines()[-1]


def test_a_log_named_in_the_environment_does_not_get_in_the_way():
    assert "name: oasis" in run("rules", "show", "oasis", env={"HOUSEBOOK_DB": "x.db"}).stdout


@pytest.fixture
def log(write):
    create_log(Path("test.db"))
    with Floor(Path("test.db")) as floor:
        floor.office.set_rules(TESTER, "main", rules_of("ante: {max: 50}"), ())
    return "--db", "test.db", "--table", "main"


def test_show_reads_a_tables_rules_from_the_log_alone(log):
    shown = one_json("rules", "show", *log)
    assert shown["hash"] == rules_hash(rules_of("ante: {max: 50}"))
    assert f"# since: {shown['since']}" in run("rules", "show", *log, "--at", shown["since"]).stdout
    assert "only from" in run("rules", "show", *log, "--at", "2001-01-01T00:00Z", status=2).stderr


def test_diff_takes_the_tables_rules_as_those_before(log):
    changes = one_json("rules", "diff", "caribbean-stud", *log)["changes"]
    assert (changes[-1]["key"], changes[-1]["before"], changes[-1]["after"]) == (
        "ante.max",
        "50.00",
        "500.00",
    )
