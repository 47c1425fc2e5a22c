"""What `serve` is told about its nightly work."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from housebook.audit.log.times import Calendar
from housebook.compliance.profile import Profile, load_profile
from housebook.compliance.register.records import ProfileId
from housebook.engine.errors import Refusal

DEFAULT_BACKUPS_KEPT = 14


class NightlySettings(NamedTuple):
    at: str  # a time of day, on the casino's clock
    keep_backups: int = DEFAULT_BACKUPS_KEPT
    profiles: Sequence[Profile] = ()
    reports: Path | None = None  # by default, a folder beside the log


def nightly_settings(
    at: str, keep: int | None, specs: Sequence[str], reports: Path | None
) -> NightlySettings:
    """Whatever is wrong with them is refused now, and not in the night."""
    Calendar("UTC", at)
    profiles = {profile.text: profile for profile in map(load_profile, specs)}.values()
    labels = [ProfileId.of(profile).label for profile in profiles]
    if twice := {label for label in labels if labels.count(label) > 1}:
        name = min(twice).removeprefix("own:")
        raise Refusal("invalid_profile", f"Two profiles are named {name}. Give each a name of its own.")
    return NightlySettings(at, keep or DEFAULT_BACKUPS_KEPT, list(profiles), reports)
