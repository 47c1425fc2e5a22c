"""Checksums of the code and of the rules, and their comparison with earlier ones."""

import json
import tomllib
from hashlib import sha256
from importlib.machinery import ModuleSpec
from pathlib import Path

import pytest

from housebook.compliance import digest
from housebook.engine.rules import rules_hash
from support.casino import Casino, as_rules, played
from support.commands import one_json, run
from support.forgery import tamper
from support.rule_files import rules_of

ROOT = Path(__file__).parents[2]
FILES = {
    "__init__.py": "",
    "engine/cards.py": "code",
    "rules/oasis.yaml": "data",
    "language/locales/de/game.po": "Wort",
}


def install(folder, monkeypatch, *, editable):
    """A small stand-in for the package, laid out as each kind of install lays it out."""

    def place(name):
        return folder / name if editable and "/" in name else folder / "housebook" / name

    def find_spec(package):
        spec, sub = ModuleSpec(package, None), package.partition(".")[2]
        root = place(f"{sub}/") if sub else folder / "housebook"
        spec.submodule_search_locations = [str(root)]
        return spec if root.is_dir() else None

    for name, text in FILES.items():
        place(name).parent.mkdir(parents=True, exist_ok=True)
        place(name).write_text(text)
    monkeypatch.setattr(digest, "find_spec", find_spec)
    return place


@pytest.fixture
def place(tmp_path, monkeypatch):
    return install(tmp_path / "site", monkeypatch, editable=False)


@pytest.fixture
def kept(tmp_path):
    return tmp_path / "approved.json"


def differences(*options, status=1):
    found = one_json("digest", *options, status=status)["against"]["differences"]
    return [(one["kind"], one["name"], bool(one["before"]), bool(one["after"])) for one in found]


def test_the_real_digest_covers_every_folder_with_its_code_and_data():
    folders = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]
    assert set(folders.values()) == {"housebook", *digest.FOLDERS}
    result = one_json("digest")
    assert all(f"housebook/{folder}/__init__.py" in result["files"] for folder in digest.FOLDERS)
    for name in (
        "engine/shuffle.py",
        "rules/oasis.yaml",
        "audit/log/layouts/1.sql",
        "present/templates/report.html",
    ):
        assert result["files"][f"housebook/{name}"] == sha256((ROOT / name).read_bytes()).hexdigest()
    listing = "".join(f"{checksum}  {name}\n" for name, checksum in sorted(result["files"].items()))
    assert result["code"] == sha256(listing.encode()).hexdigest()


def test_a_wheel_and_an_editable_install_have_the_same_digest(tmp_path, monkeypatch, place):
    wheel = digest.take()
    install(tmp_path / "checkout", monkeypatch, editable=True)
    assert digest.take().code == wheel.code
    assert set(wheel.files) == {f"housebook/{name}" for name in FILES}


def test_a_changed_added_or_removed_file_is_a_difference_and_a_cache_is_not(place, kept):
    run("digest", "-o", kept)
    place("engine/__pycache__").mkdir()
    place("engine/__pycache__/cards.pyc").write_text("cache")
    assert "The code is the same" in run("digest", "--against", kept).stdout
    place("engine/cards.py").write_text("other code")
    place("engine/shuffle.so").write_text("new")
    place("rules/oasis.yaml").unlink()
    assert differences("--against", kept) == [
        ("file", "housebook/engine/cards.py", True, True),
        ("file", "housebook/engine/shuffle.so", False, True),
        ("file", "housebook/rules/oasis.yaml", True, False),
    ]
    assert "file housebook/rules/oasis.yaml: removed" in run("digest", "--against", kept, status=1).stdout


def test_play_changes_no_digest_and_new_rules_do(place, kept, tmp_path):
    path = played(tmp_path / "t.db", rounds=1)
    assert one_json("digest", "--db", path, "-o", kept)["rules"]["tables"] == {
        "main": rules_hash(as_rules("caribbean-stud"))
    }
    played(path, rounds=1)
    assert differences("--db", path, "--against", kept, status=0) == []
    played(path, rules_of("seats: 2"), rounds=1)
    played(path, rounds=1, table="new")
    assert differences("--db", path, "--against", kept) == [
        ("table", "main", True, True),
        ("table", "new", False, True),
    ]


def test_a_scheduled_change_counts_from_its_time(place, tmp_path):
    old, new = as_rules("caribbean-stud"), rules_of("seats: 2")
    with Casino(tmp_path) as casino:
        casino.approve_rules(rules=old)
        casino.approve_rules(rules=new, at=casino.clock.after(60))
    for seconds, rules in ((59, old), (60, new)):
        assert digest.take(casino.path, casino.clock.after(seconds)).rules.tables == {
            "main": rules_hash(rules)
        }


def test_rules_that_were_not_compared_never_pass_for_the_same(place, kept, tmp_path):
    path = played(tmp_path / "t.db", rounds=1)
    run("digest", "--db", path, "-o", kept)
    assert "--db" in run("digest", "--against", kept, status=2).stderr
    run("digest", "-o", kept)
    assert "not compared" in run("digest", "--db", path, "--against", kept).stdout


def test_a_damaged_log_has_no_digest(place, tmp_path):
    path = played(tmp_path / "t.db", rounds=1)
    tamper(path, "DELETE FROM entries WHERE seq = (SELECT max(seq) FROM entries)")
    assert "signed head" in run("digest", "--db", path, status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_output_saved_by_any_shell_can_be_compared_with(place, kept, encoding):
    kept.write_text(run("digest", "--json").stdout, encoding=encoding, newline="\r\n")
    assert differences("--against", kept, status=0) == []


@pytest.mark.parametrize(
    "text", ["", "{}", "[" * 100_000, "Housebook 1.0.0"], ids=["empty", "bare", "deep", "words"]
)
def test_a_file_that_is_no_digest_is_refused(place, kept, text):
    kept.write_text(text)
    assert "is not a digest" in run("digest", "--against", kept, status=2).stderr


def test_an_edited_digest_is_refused_and_the_earlier_one_is_never_overwritten(place, kept):
    run("digest", "-o", kept)
    assert "another name" in run("digest", "--against", kept, "-o", kept, status=2).stderr
    edited = json.loads(kept.read_text())
    edited["files"].popitem()
    kept.write_text(json.dumps(edited))
    assert "does not add up" in run("digest", "--against", kept, status=2).stderr


def test_a_test_log_with_the_same_rules_does_not_pass_for_the_live_one(tmp_path):
    with Casino(tmp_path) as casino:
        casino.approve_rules()
    run("digest", "--db", casino.path, "-o", tmp_path / "approved.json")
    trial = played(tmp_path / "trial.db", rounds=1)
    compared = one_json("digest", "--db", trial, "--against", tmp_path / "approved.json", status=1)
    assert {"kind": "log", "name": "mode", "before": "live", "after": "test"} in compared["against"][
        "differences"
    ]


def test_rules_edited_in_the_log_are_damage_and_not_the_same_rules(tmp_path):
    log = played(tmp_path / "t.db", rounds=1)
    tamper(log, "UPDATE entries SET entry = replace(entry, '[100,1]', '[900,1]') WHERE kind = 'rules.stored'")
    assert "is not as the signed head has it" in run("digest", "--db", log, status=1).stderr
