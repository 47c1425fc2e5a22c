"""Which file a shipped name or a path stands for."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from housebook import paytables, rules
from housebook.engine.errors import Refusal
from housebook.engine.hints import Hint, Hinted
from housebook.rules.schemas import Kind
from housebook.settings.problems import nearest, quoted
from housebook.settings.yaml_nodes import MAX_BYTES

_FOLDERS = {"variant": Path(rules.__file__).parent, "paytable": Path(paytables.__file__).parent}


class SentFile(Struct):
    """A rule file with each file that it names, for a reader that has none of them on its disk."""

    name: str
    content: bytes
    named: "dict[str, SentFile]"  # by what `extends` or `paytable` says


class RuleFile(NamedTuple):
    label: str  # for messages: a shipped name, or the path as the user would type it
    content: bytes
    path: Path | None = None  # without one, the file may name nothing but what is shipped or in `named`
    named: dict[str, SentFile] | None = None  # with a path, it is filled in as those files are read

    @property
    def name(self) -> str:
        return self.path.name if self.path else self.label


@cache
def shipped(kind: Kind) -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDERS[kind].glob("*.yaml")))


def find(spec: str, *kinds: Kind) -> RuleFile:
    """What a user names on the command line."""
    if found := _shipped_file(spec, kinds):
        return found
    if not os.path.exists(spec):  # noqa: PTH110 (Path("") is the current folder)
        raise _not_found(spec, kinds, Path(spec))
    return _read(Path(spec), spec)


def find_beside(file: RuleFile, spec: str, kind: Kind) -> RuleFile:
    """What one rule file names in `extends` or `paytable`."""
    if found := _shipped_file(spec, (kind,)):
        return found
    if file.path is None:
        if sent := (file.named or {}).get(spec):
            return RuleFile(sent.name, sent.content, None, sent.named)
        raise _not_found(spec, (kind,), None)
    path = file.path.parent / spec
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise _not_found(spec, (kind,), path)
    found = _read(path, str(path))
    if file.named is None:
        return found
    sent = file.named.setdefault(spec, SentFile(found.name, found.content, {}))
    return found._replace(content=sent.content, named=sent.named)


def _shipped_file(spec: str, kinds: tuple[Kind, ...]) -> RuleFile | None:
    for kind in kinds:
        if spec in shipped(kind):
            return RuleFile(spec, (_FOLDERS[kind] / f"{spec}.yaml").read_bytes())
    return None


def _read(path: Path, label: str) -> RuleFile:
    try:
        with path.open("rb") as file:
            return RuleFile(label, file.read(MAX_BYTES + 1), path)
    except OSError as error:
        raise Refusal("file_error", f"{label} cannot be read: {error.strerror}") from None


def _not_found(spec: str, kinds: tuple[Kind, ...], path: Path | None) -> Refusal:
    shipped_kind = f"a shipped {' or '.join(kinds)}"
    if path is None:
        message = f"{quoted(spec)} is not {shipped_kind}, and rules sent as text cannot name a file."
    else:
        message = f"{quoted(spec)} is not {shipped_kind}, and there is no file {str(path)[:300]}."
    close = nearest(spec, (name for kind in kinds for name in shipped(kind)))
    if path and os.path.isfile(f"{path}.yaml"):  # noqa: PTH113
        close = f"{spec}.yaml"
    return Refusal(
        "rules_not_found", Hinted(message, " ", f"Did you mean {close}?" if close else Hint.LIST_RULES)
    )
