"""The small files beside a log: keys, passwords, the last head, markers, lists and kept checks."""

import json
import re
import shutil
from contextlib import suppress
from functools import cache
from typing import NamedTuple
from unittest.mock import patch

import pyotp

from housebook.audit.chain import places
from housebook.audit.log import times
from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Head
from housebook.audit.verification.verdict import Verdict
from housebook.audit.verification.verify import verify
from housebook.compliance.register.files import RegisterFiles
from housebook.compliance.register.register import Register
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.floor.credentials import Credentials
from housebook.floor.floor import Floor
from housebook.floor.keys import PrivateFiles
from housebook.floor.retirement import Retirement
from housebook.floor.sign_in import Attempt, sign_in
from housebook.server.nightly.progress import NightlyProgress
from support.casino import PASSWORD, Casino, Clock
from support.fuzzing.base import KEYS, Target, fresh, grouped, repeatable, saved, sure
from support.fuzzing.mutations import Mutator

_SECRET = "JBSWY3DPEHPK3PXP" * 2
_NOW = "2026-03-01T12:00:00.000Z"
# The cost of a password's hash is whatever the file says, and could take all of the machine's memory.
_COSTLY = re.compile(r"[mtp]=[0-9]{3}")


class _Casino(NamedTuple):
    folder: object
    token: str
    later_head: bytes  # of the same key, after entries that this log lacks
    marker: bytes


@cache
def _casino():
    with repeatable(4), Casino(fresh("beside")) as casino:
        staff = casino.floor.staff
        staff.enrol("auditor", _SECRET, pyotp.TOTP(_SECRET).at(casino.clock() // 1000 - 30))
        token = staff.create_token("admin", "dealer")[1]
        staff.token_user(token)
        for attempt in (
            Attempt("manager1", "wrong"),
            Attempt("auditor", PASSWORD, "1"),
            Attempt("admin", PASSWORD),
        ):
            with suppress(Refusal):  # as a backup does, which leaves the sign-in waiting in the file
                sign_in(staff.credentials, casino.floor.state, attempt, casino.clock())
    later = fresh("later", casino.path.parent) / "casino.db"
    with repeatable(5), Floor(later, clock=Clock()) as floor:
        floor.staff.add("admin", "relief", "dealer", None)
    retirement = Retirement(later, PrivateFiles.of(later), floor.journal.keys.origin)
    retirement.record(KEYS.origin, later.with_name("next.db"), later.with_name("next.key"))
    marker = later.with_suffix(".retired").read_bytes()
    return _Casino(casino.path.parent, token, later.with_suffix(".head").read_bytes(), marker)


def _own(ending):
    return (_casino().folder / f"casino{ending}").read_bytes()


def _opened_with(ending, data):
    log = fresh("opened", _casino().folder) / "casino.db"
    log.with_suffix(ending).write_bytes(data)
    return Floor(log, clock=Clock())


def _admits(staff, *attempt):
    try:
        return bool(staff.admit(Attempt(*attempt)))
    except Refusal as refusal:
        return not refusal.message.encode()


def check_passwords(data):
    """No change lets in a wrong password, code or token, and what waits in the file never spoils the log."""
    with suppress(ValueError, RecursionError):
        if _COSTLY.search(str(json.loads(data))):
            return
    with repeatable(6), _opened_with(".secrets", data) as floor:
        staff, token = floor.staff, _casino().token
        floor.tick()
        assert not _admits(staff, "manager1", "a guess") and not _admits(staff, "auditor", PASSWORD)
        assert not _admits(staff, "auditor", PASSWORD, "a guess")
        _admits(staff, "admin", PASSWORD)
        _admits(staff, "auditor", PASSWORD, pyotp.TOTP(_SECRET).at(Clock()() // 1000))
        with suppress(Refusal):
            assert not staff.token_user(token[:-1] + "x")
        with suppress(Refusal):
            assert staff.token_user(token) == "dealer"
        staff.credentials.last_uses()
        sure(staff.set_password, "admin", "manager1", "a new password")
        assert _admits(staff, "manager1", "a new password") or "manager1" in staff.credentials.hashes.factors
        assert (
            Credentials(staff.credentials.path, floor.journal.keys.origin).hashes == staff.credentials.hashes
        )
    assert verify(floor.journal.path).ok


def check_head(data):
    """A writer starts only if the file is empty, or has a head that this log extends."""
    with _opened_with(".head", data):
        assert not data or Head.in_note(data.decode()) == Head.in_note(_own(".head").decode())


def check_key(data):
    with _opened_with(".key", data) as floor:
        assert floor.journal.keys.signing == json.loads(_own(".key"))["signing"]


def check_marker(data):
    """A writer starts only beside a marker that is plainly not about its log."""
    with _opened_with(".retired", data) as floor:
        origin = floor.journal.keys.origin
        text = data.decode(errors="replace")
        assert text.strip() == origin or origin not in json.loads(text)["successors"]


def check_list(data):
    """A rollover's line is found, and so is all that was found before it."""
    root = fresh("listed")
    for name in "now/casino.db", "archive/2025.db", "archive/2025.db-wal", "old é/a.sqlite", "other/last.db":
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).touch()
    (root / "now" / places.LIST_NAME).write_bytes(data)
    if not all(place.is_relative_to(root) and place != root for place in places._listed(root / "now")):
        return  # it names a folder that is not the fuzzer's to list
    found = list(places.candidates(root / "now/casino.db"))
    assert len(set(found)) == len(found) and all(it.is_file() and it.suffix != ".db-wal" for it in found)
    sure(places.note_earlier_log, root / "now/casino.db", root / "other/last.db")
    assert sure(set, places.candidates(root / "now/casino.db")) >= {
        *found,
        root / "other/last.db",
    }


def _register(folder):
    return Register(RegisterFiles(folder / "checks", folder, lambda: [KEYS.signer().verifier]), KEYS.signer)


@cache
def _kept():
    register = _register(fresh("register"))
    failed = Verdict(
        log="a", origin="o", findings=[Finding("not_signed", 3, None, Hinted("No. ", Hint.VERIFY))]
    )
    with patch.object(times, "now", lambda: _NOW):
        register.keep_verification("auditor", _NOW, ["a key"], [failed])
        register.acknowledge("manager1", 1, "A restore", "once")
        register.keep_verification("auditor", _NOW, [], [failed])
        register.keep_verification("auditor", _NOW, [], [Verdict(log="b", origin="other", ok=True)])
    return register


def check_register(data):
    """The input has the register's files by name. Only true records are read, and any loss is reported."""
    folder, true = fresh("checks"), _kept()
    (folder / "checks").mkdir()
    shutil.copy(true.files.folder.with_suffix(".head"), folder)
    try:
        for name, text in json.loads(data).items():
            if re.fullmatch(r"\w[\w.]{0,40}", name):
                (folder / "checks" / name).write_bytes(text.encode(errors="surrogatepass"))
    except (ValueError, AttributeError, RecursionError):
        return
    (register := sure(_register, folder)).audit()
    records = register.standing.records
    assert all(true.standing.records.get(id) == record for id, record in records.items())
    if not register.damage:
        assert records == true.standing.records
        assert all(register.verdicts(it) == true.verdicts(it) for it in register.standing.checks)
    assert all(map(register.findings, register.standing.failed_verifications))
    new = sure(register.keep_verification, "auditor", _NOW, [], [Verdict(log="c", origin="new")])
    assert new.id > max(true.standing.records) and _register(folder).standing.records.get(new.id) == new


def check_progress(data):
    """A file that cannot be read is as good as none."""
    progress = sure(NightlyProgress, path := saved("progress.json", data))
    progress.save()
    assert not progress.trouble and NightlyProgress(path).saved == progress.saved


def list_seeds():
    text = '# Moved in May\n../archive\n  "../old é/a.sqlite"\n../archive/2025.db-wal\n'
    return [text.encode(), text.replace("\n", "\r\n").encode("utf-16"), text.encode("cp1252")]


def register_seeds():
    return [json.dumps({it.name: it.read_text() for it in sorted(_kept().files.folder.iterdir())}).encode()]


def progress_seeds():
    steps = {"backup": {"first_day": "2026-03-01", "time": _NOW, "problem": "The disk is full."}}
    return [json.dumps({"steps": steps, "good_backup": _NOW, "logs_not_found": ["o"]}).encode()]


TARGET = grouped(
    passwords=Target(check_passwords, lambda: [_own(".secrets")], Mutator.json),
    head=Target(check_head, lambda: [_own(".head"), _casino().later_head], Mutator.rows),
    key=Target(check_key, lambda: [_own(".key")], Mutator.json),
    marker=Target(check_marker, lambda: [_casino().marker], Mutator.json),
    list=Target(check_list, list_seeds, Mutator.words),
    register=Target(check_register, register_seeds, Mutator.json),
    progress=Target(check_progress, progress_seeds, Mutator.json),
)
