"""Whether a `verify` or a `comply` is kept. Without a name it is not, and writes nothing beside the log."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from housebook.audit.log.access import writer_is_running
from housebook.audit.verification.verdict import Verdict
from housebook.cli.office import Office
from housebook.cli.output import say
from housebook.engine.errors import Refusal
from housebook.server.announcement import announced

T = TypeVar("T")


def kept_if_signed_in(
    office: Office, keep: Callable[[list[Path]], T], only_read: Callable[[], T], *, by_token: bool = True
) -> T:
    """`keep` is given the logs that were typed, which need not be the one that a service is on."""
    is_required = office.url is not None or office.user is not None
    served = list(filter(_is_served, office.paths))
    if not (is_required or (by_token and served and os.environ.get("HOUSEBOOK_TOKEN"))):
        return only_read()
    paths = list(office.paths)
    office.paths = served or _served_successor(paths, office.key_file) or _newest(paths)
    try:
        return keep(paths)
    except Refusal as refusal:
        # A token that was set for other commands, or a busy service, must not cost anyone their answer.
        if is_required or refusal.code == "interrupted":
            raise
        why = refusal.message
    finally:
        office.paths = paths
    answer = only_read()
    if not office.as_json:
        say(f"This check is not kept. {why}", err=True)
    return answer


def name_as_typed(office: Office, verdicts: Iterable[Verdict]) -> None:
    """A service on this machine was sent each log's whole path."""
    typed = {str(path.absolute()): str(path) for path in office.paths}
    for verdict in verdicts:
        verdict.log = verdict.log and typed.get(verdict.log, verdict.log)


def _is_served(path: Path) -> bool:
    return bool(announced(path)) and writer_is_running(path)


def _served_successor(paths: list[Path], key_file: Path | None) -> list[Path]:
    """A service that has rolled over still holds the register, and the users as they are now."""
    from housebook.floor.succession import newest

    for path in paths:
        with suppress(Refusal):
            if _is_served(later := newest(path, key_file).log):
                return [later]
    return []


def _newest(paths: list[Path]) -> list[Path]:
    """The log whose key signs the record: the one that none of the others follows."""
    if len(paths) < 2:
        return paths
    from housebook.audit.chain.reader import Logs, read_chain

    return [read_chain(Logs(tuple(paths)), lambda chain: chain.newest.path)]


def say_kept(office: Office, id: int | None) -> None:
    if id is not None and office.is_at_terminal:
        say(f"Kept as check {id}.", err=True)
