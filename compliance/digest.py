"""Checksums of the installed code and of the rules in force, and what has changed since earlier ones."""

import json
import os
from collections.abc import Iterator, Mapping
from hashlib import file_digest, sha256
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from housebook.audit.controls import snapshots
from housebook.audit.log import times
from housebook.audit.log.entries import Hex, Time
from housebook.audit.log.reader import Log, read
from housebook.engine.errors import Refusal

MAX_DIGEST_BYTES = 16 * 2**20

# A wheel puts these inside `housebook`. An editable install leaves them beside it, where no walk finds them.
FOLDERS = (
    "analysis",
    "audit",
    "cli",
    "compliance",
    "engine",
    "floor",
    "games",
    "language",
    "paytables",
    "present",
    "reconcile",
    "reports",
    "rules",
    "server",
    "settings",
)

Kind = Literal["version", "file", "log", "table"]


class InForce(Struct, frozen=True):
    origin: str
    mode: str
    tables: dict[str, Hex]  # the hash of the rules at each table that is not closed


class Digest(Struct, frozen=True):
    version: str
    made: Time
    code: Hex  # of the list of files, as `sha256sum` would print it
    files: dict[str, Hex]
    rules: InForce | None = None


class Difference(Struct, frozen=True):
    """None is a file or a table that one side does not have."""

    kind: Kind
    name: str
    before: str | None
    after: str | None


def take(db: Path | None = None, now: str | None = None) -> Digest:
    made = now or times.now()
    rules = None if db is None else read(db, lambda log: _in_force(log, made))
    files = {name: _checksum(path) for name, path in sorted(dict(_installed()).items())}
    return Digest(version("housebook"), made, _of_list(files), files, rules)


def _installed() -> Iterator[tuple[str, Path]]:
    """Every file there is, known or not, but for Python's caches, which differ from machine to machine."""
    for package in ("housebook", *(f"housebook.{folder}" for folder in FOLDERS)):
        spec = find_spec(package)
        for root in (spec and spec.submodule_search_locations) or ():
            for folder, inner, names in os.walk(root, onerror=_fail, followlinks=True):
                inner[:] = [name for name in inner if name != "__pycache__"]
                for path in (Path(folder, name) for name in names):
                    yield f"{package.replace('.', '/')}/{path.relative_to(root).as_posix()}", path


def _fail(error: OSError) -> None:
    raise error


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _of_list(files: Mapping[str, str]) -> str:
    listing = "".join(f"{files[name]}  {name}\n" for name in sorted(files))
    return sha256(listing.encode(errors="backslashreplace")).hexdigest()


def _in_force(log: Log, now: str) -> InForce:
    """From the signed state, which no altered look-up column can mislead."""
    state = snapshots.current(log).state
    tables = {name: table.tenure.rules for name, table in state.tables.items()}
    for proposal in state.due(now):  # in force, though no writer has yet run to log it
        tables |= dict.fromkeys(proposal.replaces, proposal.rules)
    closed = {name for name, table in state.tables.items() if table.status == "closed"}
    in_use = {name: tables[name] for name in sorted(tables.keys() - closed)}
    for digest in in_use.values():
        log.rules(digest)  # Damage, if the document no longer has this checksum
    return InForce(log.created.origin, log.created.mode, in_use)


def load(path: Path) -> Digest:
    """A digest that `housebook digest` wrote earlier."""
    with path.open("rb") as file:
        content = file.read(MAX_DIGEST_BYTES + 1)
    try:
        if len(content) > MAX_DIGEST_BYTES:
            raise ValueError(f"it is over the limit of {MAX_DIGEST_BYTES} bytes")
        digest = msgspec.convert(json.loads(content), Digest)
        if digest.code != _of_list(digest.files):
            raise ValueError("its list of files does not add up to its own checksum")
    except (ValueError, RecursionError) as error:
        raise Refusal(
            "bad_digest",
            f"{path} is not a digest: {str(error)[:200]}. Write one with `housebook digest -o FILE`.",
        ) from None
    return digest


def compare(earlier: Digest, now: Digest) -> list[Difference]:
    """The rules are compared if the earlier digest has them."""
    if earlier.rules and not now.rules:
        raise Refusal("log_needed", "The earlier digest covers the rules in force. Name the log with --db.")
    found = [
        *_differing("version", {"housebook": earlier.version}, {"housebook": now.version}),
        *_differing("file", earlier.files, now.files),
    ]
    if earlier.rules and now.rules:
        found += _differing("log", {"mode": earlier.rules.mode}, {"mode": now.rules.mode})
        found += _differing("table", earlier.rules.tables, now.rules.tables)
    return found


def _differing(kind: Kind, before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[Difference]:
    for name in sorted({*before, *after}):
        if before.get(name) != after.get(name):
            yield Difference(kind, name, before.get(name), after.get(name))
