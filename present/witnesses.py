"""How far the witnesses have got, as the running service knows it."""

from msgspec import Struct

BEHIND_SECONDS = 60  # past this, the console warns


class WitnessState(Struct, frozen=True):
    name: str
    entries: int  # of the current log, that it has cosigned
    cosigned_at: str | None
    problem: str | None  # why the last attempt failed


class WitnessStatus(Struct, frozen=True, kw_only=True):
    key: str  # of the current log, which each witness must be given
    entries: int
    witnessed_entries: int  # how far the quorum reaches
    behind_seconds: float  # the age of the first entry beyond that, or 0
    witnesses: list[WitnessState]
    not_told: list[str]  # witnesses that do not know the current log
    alarms: list[str]  # signs of a second history, or of a lost tail
    problems: list[str]  # anything else that keeps a head from being cosigned or kept

    @property
    def is_behind(self) -> bool:
        return self.behind_seconds > BEHIND_SECONDS
