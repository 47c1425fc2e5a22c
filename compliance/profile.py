"""A profile: which checks a jurisdiction asks for, on what authority, and with which limits."""

import json
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from housebook.compliance import profiles
from housebook.engine.errors import Refusal
from housebook.settings.problems import InvalidRules, Keys, nearest, quoted
from housebook.settings.reader import FileType, read_settings
from housebook.settings.schema import Schema, expanded
from housebook.settings.yaml_nodes import MAX_BYTES, compose

Mark = Literal["primary", "secondary", "own"]

TITLES = {
    "integrity": "Integrity and full replay",
    "live_log": "A live log",
    "approved_rules": "Approved rules",
    "least_return": "Least theoretical return",
    "shuffle": "Statistics of the shuffle",
    "return_monitor": "Actual against expected return",
    "jackpot": "Jackpot balance",
    "open_rounds": "Rounds left open",
    "voids": "Void rounds",
    "shift_restarts": "Shift restarts",
    "releases": "Releases that wrote the log",
    "sign_ins": "Sign-ins and lock-outs",
}

_FOLDER = Path(profiles.__file__).parent
_ALWAYS = {id: {"clause": "Part of every profile", "mark": "own"} for id in ("integrity", "live_log")}
_CITATION = ("clause", "mark", "asks", "note")


class Requirement(Struct, frozen=True, kw_only=True):
    """One check, as a profile asks for it."""

    id: str
    title: str
    clause: str
    mark: Mark
    asks: str | None = None
    note: str | None = None
    how: str | None = None  # only for a manual check
    limits: dict[str, Any] = {}
    own_limits: list[str] = []  # those that the profile leaves to Housebook

    def share(self, limit: str) -> Fraction:
        return _number(self.limits[limit]) / 100

    def chances(self) -> tuple[float, float]:
        """Of a statistical check: with which honest play gets a warning, and with which it fails."""
        return float(1 - self.share("level")), 1 / self.limits["fail_one_in"]


class Profile(Struct, frozen=True):
    name: str
    title: str
    description: str | None
    shipped: bool
    text: str  # the file, for the evidence pack
    requirements: list[Requirement]


@cache
def schema() -> Schema:
    document: Schema = json.loads((_FOLDER / "profile.schema.json").read_bytes())
    return document


def shipped_profiles() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.yaml"))


def shipped_profile(name: str) -> Profile:
    """For a name that came over the network: it can never name a file."""
    if name.lower() not in shipped_profiles():
        raise _not_found(name, "")
    return _parse((_FOLDER / f"{name.lower()}.yaml").read_bytes(), name, shipped=True)


def own_profile(text: str) -> Profile:
    """An operator's own file, as the text that a command sends."""
    return _parse(text.encode(errors="replace"), "profile.yaml", shipped=False)


def load_profile(spec: str) -> Profile:
    """A shipped name, or a path."""
    if spec.lower() in shipped_profiles():
        return shipped_profile(spec)
    try:
        with Path(spec).open("rb") as file:
            return _parse(file.read(MAX_BYTES + 1), spec, shipped=False)
    except OSError as error:
        raise _not_found(spec, f", and cannot be read as a file ({error.strerror})") from None


def _not_found(spec: str, more: str) -> Refusal:
    close = nearest(spec, shipped_profiles())
    hint = f"Did you mean {close}?" if close else f"Shipped: {', '.join(shipped_profiles())}."
    return Refusal("profile_not_found", f"{quoted(spec)} is not a shipped profile{more}. {hint}")


def _parse(content: bytes, file: str, shipped: bool) -> Profile:
    try:
        root, text = compose(content, file)
    except InvalidRules as invalid:
        raise Refusal("invalid_profile", invalid.message.replace("rule file", "profile")) from None
    settings = read_settings(root, file, FileType(schema(), is_prose=True))
    document = settings.values
    problems = settings.problems or [
        settings.place(keys).problem(text) for keys, text in _contradictions(document)
    ]
    if problems:
        raise Refusal("invalid_profile", "\n".join(map(str, sorted(set(problems)))))
    checks = _ALWAYS | document["checks"]
    requirements = [_automatic(id, checks[id]) for id in TITLES if id in checks]
    requirements += [Requirement(id=id, **said) for id, said in document.get("manual", {}).items()]
    name = document["name"]
    return Profile(
        name, document.get("title", name), document.get("description"), shipped, text, requirements
    )


def with_default_limits(id: str) -> Requirement:
    """An automatic check, as a profile that sets none of its limits would ask for it."""
    return _automatic(id, {"clause": "Housebook's own", "mark": "own"})


def _automatic(id: str, said: dict[str, Any]) -> Requirement:
    parts = schema()["properties"]["checks"]["properties"][id]["properties"]
    defaults = {
        key: part["default"] for key in parts if "default" in (part := expanded(parts[key], schema()))
    }
    limits = defaults | {key: value for key, value in said.items() if key not in _CITATION}
    citation = {key: said[key] for key in _CITATION if key in said}
    own = [key for key in defaults if key not in said]
    return Requirement(id=id, title=TITLES[id], **citation, limits=limits, own_limits=own)


def _contradictions(document: dict[str, Any]) -> Iterator[tuple[Keys, str]]:
    for id in document.get("manual", {}).keys() & TITLES:
        yield ("manual", id), f"{id} is the id of an automatic check. Give the manual one another"
    for id, said in document["checks"].items():
        limits = _automatic(id, said).limits
        for warn in [key for key in limits if key.startswith("warn_")]:
            fail = warn.replace("warn_", "fail_")
            if _number(limits[warn]) > _number(limits[fail]):
                message = f"checks.{id}: {warn} ({limits[warn]}) is above {fail} ({limits[fail]})"
                yield ("checks", id, warn if warn in said else fail), message


def _number(limit: int | str) -> Fraction:
    return Fraction(str(limit).rstrip(" %"))
