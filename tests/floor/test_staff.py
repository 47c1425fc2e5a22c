"""Users, tokens and roles, through the commands."""

import shutil
from functools import partial

import click
import pytest

from housebook.cli.main import main
from housebook.floor.meter_requests import MeterRequest
from support.by_hand import by_hand, record
from support.casino import PASSWORD, Casino, acts_of, as_rules, entries_of
from support.commands import one_json, run, run_json
from support.phones import Phone
from support.refusals import refused_unchanged

ENV = {"HOUSEBOOK_PASSWORD": PASSWORD, "HOUSEBOOK_NEW_PASSWORD": "another password"}
WHY = ("--reason", "A reason")
USERS = {"admin": "admin", "manager": "manager2", "auditor": "auditor", "dealer": "dealer"}

WRITES = {
    ("user", "add"): (("newcomer", "--role", "auditor"), {"admin"}),
    ("user", "assign"): (("dealer", "--table", "vip"), {"admin"}),
    ("user", "disable"): (("manager1",), {"admin"}),
    ("user", "password"): (("manager1",), {"admin"}),
    ("token", "create"): (("dealer",), {"admin"}),
    ("token", "revoke"): (("TOKEN",), {"admin"}),
    ("second-factor", "require"): (("auditor",), {"admin"}),
    ("second-factor", "waive"): (("wallet",), {"admin"}),
    ("second-factor", "reset"): (("manager1", *WHY), {"admin"}),
    ("backup",): (("-o", "copy.db"), {"admin"}),
    ("upgrade",): ((), {"admin"}),
    ("rollover",): (("--to", "next.db"), {"admin"}),
    ("change", "propose"): (("showdown-five", "--table", "new", *WHY), {"manager"}),
    ("change", "rollback"): (("--table", "main"), {"manager"}),
    ("change", "approve"): (("A1",), {"manager"}),
    ("change", "reject"): (("A1",), {"manager"}),
    ("change", "cancel"): (("A1",), {"manager"}),
    ("table", "suspend"): (("main", *WHY), {"manager"}),
    ("table", "resume"): (("paused", *WHY), {"manager"}),
    ("table", "close"): (("main", *WHY), {"manager"}),
    ("table", "limits"): (("main", "--min", "10"), {"manager"}),
    ("rounds", "void"): (("main-2", *WHY), {"manager"}),
    ("rounds", "adjust"): (("main-1", "--seat", "1", "--amount", "5", *WHY), {"manager", "auditor"}),
    ("rounds", "correct"): (("pit-1", "--dealer", "3s 3h Kd 8c 5d", *WHY), {"manager", "auditor"}),
    ("meter", "open"): (("new", "--amount", "5", "--currency", "USD", *WHY), {"manager", "auditor"}),
    ("meter", "correct"): (("spare", "--amount", "5", *WHY), {"manager", "auditor"}),
    ("meter", "move"): (("spare", "--to", "grand", *WHY), {"manager", "auditor"}),
    ("play",): ((), {"dealer"}),
}


@pytest.fixture(scope="module")
def ready(tmp_path_factory):
    with Casino(tmp_path_factory.mktemp("ready")) as casino:
        for table, rules in (
            ("main", "showdown-seven"),
            ("main", "showdown-five"),
            ("paused", "showdown-five"),
        ):
            casino.approve_rules(table, as_rules(rules))
        casino.floor.office.set_status("manager1", "paused", "suspended", "A check")
        casino.play(1)
        casino.floor.office.adjust("manager1", "main-1", 1, "5", "Goodwill")
        casino.floor.office.change_meter(
            "manager1", MeterRequest("open", "spare", "9", currency="USD"), "Why"
        )
        casino.floor.office.approve("manager2", "A2")
        casino.approve_rules("pit", by_hand())
        record(casino, table="pit")
        casino.floor.staff.require_factor("admin", "wallet", True)
        Phone(casino, "manager1")
        token_id, _ = casino.floor.staff.create_token("admin", "dealer")
    return casino, token_id


def commands(group=main, path=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield from (
            commands(command, (*path, name))
            if isinstance(command, click.Group)
            else [((*path, name), command)]
        )


def test_every_command_that_signs_in_is_tried_below():
    """One that only reads signs in to a service alone, and tests/cli/test_three_ways.py tries that."""
    helps = {path: [p.help for p in command.params if p.name == "user"] for path, command in commands()}
    signing_in = {path for path, found in helps.items() if found and not found[0].startswith("With --url")}
    # These write no entry, and their roles are tried in that file too.
    of_the_register = {path for path in signing_in if path[0] in ("verify", "comply", "check")}
    elsewhere = {  # tried there or in tests/signin/
        ("token", "list"),
        ("reconcile",),
        ("complaint", "open"),
        ("complaint", "decide"),
        ("second-factor", "enrol"),
        ("second-factor", "recover"),
    }
    assert signing_in - of_the_register - elsewhere == WRITES.keys()


@pytest.mark.parametrize("role", [*USERS, None])
@pytest.mark.parametrize("command", WRITES, ids=" ".join)
def test_each_write_is_open_to_its_roles_only(ready, tmp_path, monkeypatch, command, role):
    casino, token_id = ready
    monkeypatch.chdir(shutil.copytree(casino.path.parent, tmp_path / "copy"))
    db = tmp_path / "copy" / "casino.db"
    if command == ("rounds", "void"):
        run("play", "--db", db, "--user", "dealer", env=ENV, input="quit\n")
    arguments, allowed = WRITES[command]
    arguments = [token_id if argument == "TOKEN" else argument for argument in arguments]
    before = acts_of(db)
    who = ("--user", USERS[role]) if role else ()
    result = run(*command, *arguments, "--db", db, *who, env=ENV, status=0 if role in allowed else 2)
    added = acts_of(db)[len(before) :]
    if role in allowed:
        assert command in (("backup",), ("upgrade",)) or USERS[role] in {entry.by for entry in added}
    else:
        assert (
            ("role" in result.stderr or "Only a manager" in result.stderr)
            if role
            else "--user" in result.stderr
        )
        assert not added


@pytest.fixture
def db(live):
    live.close()
    return live.path


def admin(db, *args, **more):
    return run(*args, "--db", db, "--user", "admin", env=ENV, **more)


def suspend(db, *who, env, status=0):
    return run("table", "suspend", "main", *WHY, "--db", db, *who, env=env, status=status)


def test_a_wrong_password_and_an_unknown_user_read_the_same(db):
    wrong = suspend(db, "--user", "manager1", env={"HOUSEBOOK_PASSWORD": "a guess"}, status=2)
    assert wrong.stderr == suspend(db, "--user", "nobody", env=ENV, status=2).stderr


def test_a_password_is_asked_for_and_a_name_has_no_letter_case(db):
    result = run("table", "suspend", "main", *WHY, "--db", db, "--user", "Manager1", input=f"{PASSWORD}\n")
    assert PASSWORD not in result.output
    assert "cannot be erased" in result.stderr
    assert "is taken" in admin(db, "user", "add", "MANAGER1", "--role", "manager", status=2).stderr


@pytest.mark.parametrize("ending", [("token", "revoke", "TOKEN"), ("user", "disable", "manager1")])
def test_a_token_acts_as_its_user_until_it_is_ended(db, ending):
    token = admin(db, "token", "create", "manager1").stdout.strip()
    suspend(db, env={"HOUSEBOOK_TOKEN": token})
    assert entries_of(db)[-1].by == "manager1"
    admin(db, *(token if word == "TOKEN" else word for word in ending))
    assert "wrong or revoked" in suspend(db, env={"HOUSEBOOK_TOKEN": token}, status=2).stderr
    assert run_json("token", "list", "--db", db) == []


def test_a_user_changes_their_own_password(db):
    run("user", "password", "manager1", "--db", db, "--user", "manager1", env=ENV)
    suspend(db, "--user", "manager1", env=ENV, status=2)
    suspend(db, "--user", "manager1", env={"HOUSEBOOK_PASSWORD": "another password"})


def test_the_last_admin_cannot_be_disabled(db):
    assert "only admin" in admin(db, "user", "disable", "admin", status=2).stderr


def test_no_secret_reaches_the_log_or_the_operational_lines(db):
    env = ENV | {"HOUSEBOOK_LOG_LEVEL": "debug"}
    token = one_json("token", "create", "dealer", "--db", db, "--user", "admin", env=env)["token"]
    said = run("user", "add", "x", "--role", "auditor", "--db", db, "--user", "admin", env=env).output
    said += run("play", "--db", db, env=env | {"HOUSEBOOK_TOKEN": token}, input="fold\n").output
    assert "shift_started" in said
    hashes = db.with_suffix(".secrets")
    for secret in (*ENV.values(), token[16:]):
        assert secret not in said
        assert secret.encode() not in db.read_bytes() + hashes.read_bytes()
    assert b"$argon2id$" in hashes.read_bytes()
    assert b"$argon2id$" not in db.read_bytes()
    assert hashes.stat().st_mode & 0o777 == 0o600


def test_a_proposal_keeps_the_file_as_it_was_and_the_approver_sees_the_cost(db, tmp_path):
    rules = tmp_path / "vip.yaml"
    rules.write_text("name: vip\nextends: caribbean-stud\n")
    for step in (
        ("propose", rules, "--table", "vip", *WHY, "--user", "manager1"),
        ("approve", "C2", "--user", "manager2"),
    ):
        assert "New table vip" in run("change", *step, "--db", db, env=ENV).stdout
    rules.write_text("name: vip\nextends: caribbean-stud\npaytable: generous\n")
    run("change", "propose", rules, "--table", "vip", *WHY, "--db", db, "--user", "manager1", env=ENV)
    rules.write_text("name: vip\nextends: caribbean-stud\nseats: 1\n")
    shown = run("change", "approve", "C3", "--db", db, "--user", "manager2", env=ENV).stdout
    assert "The pay for a flush changes from 5-to-1" in shown
    assert "before  5.22" in shown
    in_force = one_json("rules", "show", "--db", db, "--table", "vip")["rules"]
    assert (in_force["paytable"]["name"], in_force["seats"]) == ("generous", 7)


def test_a_retry_that_adds_a_user_with_another_password_is_refused(live):
    add = partial(live.floor.staff.add, "admin", "manager3", "manager", request_id="once")
    assert add(PASSWORD) == add(PASSWORD) == "manager3"
    for other in ("another password", None):
        with refused_unchanged(live, "request_conflict"):
            add(other)
