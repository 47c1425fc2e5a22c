"""Finding a casino's register of checks, and the keys that sign it."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from housebook.audit.chain.earlier_logs import EarlierLogs
from housebook.audit.chain.reader import Logs, read_chain
from housebook.audit.controls import snapshots
from housebook.audit.controls.authority import check_role
from housebook.audit.controls.state import State, refuse
from housebook.audit.log.entries import LogCreated, Role, User
from housebook.audit.log.notes import Verifier
from housebook.audit.log.reader import Log, read
from housebook.compliance.register.files import RegisterFiles, folder_name
from housebook.compliance.register.register import Register
from housebook.engine.errors import Refusal
from housebook.floor.credentials import Credentials, SignIn
from housebook.floor.journal import Journal
from housebook.floor.keys import Keys, PrivateFiles
from housebook.floor.succession import later_users


def register_of(journal: Journal) -> Register:
    """It follows the journal through a rollover."""
    first = (*journal.state.earlier_logs, journal.keys.origin)[0]
    folder = _folder(journal.path, journal.state.created, first)
    files = RegisterFiles(
        folder, journal.files.key.parent, lambda: _verifiers(journal.path, journal.state.created)
    )
    files.adopt()
    return Register(files, lambda: journal.keys.signer())  # a rollover changes the keys


def register_beside(path: Path, key_file: Path | None) -> Register:
    """For a command. Reading it needs no key, and leaves nothing behind."""
    private = key_file or path.with_suffix(".key")
    try:
        created, first = read(path, _identity)
    except Refusal:
        if not private.is_file():
            raise
        files = _files_of_unreadable_log(path, private)
    else:
        files = RegisterFiles(
            _folder(path, created, first),
            private.parent,
            lambda: itertools.chain(_verifiers(path, created), _later_verifiers(path)),
        )
    return Register(files, cache(lambda: _keys(path, private).signer()))


def sign_in_beside(path: Path, key_file: Path | None, sign_in: SignIn, roles: tuple[Role, ...]) -> str:
    """Who keeps a check while no service runs."""
    files = PrivateFiles.of(path, key_file)
    origin = _keys(path, files.key).origin
    credentials, state = later_users(path, key_file, origin) or _own_users(path, files, origin, roles[0])
    by = sign_in(credentials, state)
    check_role(state, by, roles, refuse)
    return by


def _own_users(path: Path, files: PrivateFiles, origin: str, role: Role) -> tuple[Credentials, State]:
    """Where damage hides the users, the password file alone says who they are, and each has `role`."""
    credentials = Credentials(files.credentials, origin)
    try:
        state = read(path, lambda log: snapshots.current(log).state)
    except Refusal:
        hashes = credentials.hashes
        tokens = {id: f"token {id}" for id in hashes.tokens}
        state = State(users=dict.fromkeys([*hashes.passwords, *tokens.values()], User(role)), tokens=tokens)
    return credentials, state


def _identity(log: Log) -> tuple[LogCreated, str]:
    return log.created, (*log.earlier_logs, log.created.origin)[0]


def _folder(path: Path, created: LogCreated | None, first_origin: str) -> Path:
    """Beside the log, unless it was begun beside an earlier one in another folder."""
    here = path.absolute().parent / folder_name(first_origin)
    if created and not here.is_dir():
        with suppress(Refusal, OSError):
            for earlier in EarlierLogs(path).back_from(created):
                if (there := earlier.path.parent / here.name).is_dir():
                    return there
    return here


def _verifiers(path: Path, created: LogCreated | None) -> Iterator[Verifier]:
    """Each log names the key of the one before. Other logs are opened only if two keys are not enough."""
    if created:
        yield Verifier.parse(created.verifier_key)
    if created and created.follows:
        yield Verifier.parse(created.follows.verifier_key)
        with suppress(Refusal):
            for earlier in EarlierLogs(path).back_from(created):
                if earlier.created.follows:
                    yield Verifier.parse(earlier.created.follows.verifier_key)


def _later_verifiers(path: Path) -> list[Verifier]:
    """A command may be given a log that has since been rolled over."""
    with suppress(Refusal):
        return read_chain(Logs.of(path, whole=True), lambda chain: [it.log.verifier for it in chain.links])
    return []


def _keys(path: Path, key_file: Path) -> Keys:
    try:
        verifier = read(path, lambda log: Verifier.parse(log.created.verifier_key))
    except Refusal:
        with suppress(OSError, Refusal):
            return Keys.read(key_file)
        raise
    return Keys.load(key_file, verifier)


def _files_of_unreadable_log(path: Path, key_file: Path) -> RegisterFiles:
    """The register whose head this key has signed, or else that of a casino that began with this log."""
    verifier, parent = _keys(path, key_file).signer().verifier, path.absolute().parent

    def files_in(folder: Path) -> RegisterFiles:
        return RegisterFiles(folder, key_file.parent, lambda: [verifier])

    found = map(files_in, filter(Path.is_dir, sorted(parent.glob("checks-*"))))
    return next(filter(RegisterFiles.signed_head, found), files_in(parent / folder_name(verifier.name)))
