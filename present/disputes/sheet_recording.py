"""What recording a spreadsheet came to, as JSON and in words."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from housebook.language.plurals import counted

Status = Literal["recorded", "checked", "refused", "stopped"]


class WaitingPrizeReply(TypedDict):
    change: str
    round: str


class RecordingReply(TypedDict):
    table: str
    status: Annotated[Status, Meta(description="Nothing is written if it is `checked` or `refused`.")]
    new: Annotated[int, Meta(description="Rounds that were recorded now, or with `checked`, would be.")]
    already: int
    differing: int
    first: str | None
    last: str | None
    jackpot_rounds: int
    prizes: list[WaitingPrizeReply]


def lines(reply: RecordingReply) -> list[str]:
    """The last line is the verdict."""
    table, new, told = reply["table"], counted(reply["new"], "round"), []
    if reply["jackpot_rounds"] and reply["new"]:
        told.append(
            "Jackpot bets move the log's meter, in the order dealt, after all that is recorded already. "
            "A prize is worked out from that meter, and not from the sheet's."
        )
    told += [f"The prize of {it['round']} waits for a manager, as {it['change']}." for it in reply["prizes"]]
    rest = f" Already in the log: {reply['already']:,}." * bool(reply["already"])
    rest += f" In the log, and different there: {reply['differing']:,}." * bool(reply["differing"])
    span = " to ".join(dict.fromkeys(filter(None, (reply["first"], reply["last"]))))
    done = f"Recorded {new} at {table}, as {span}." if span else f"Nothing new to record at {table}."
    verdicts = {
        "recorded": done + rest,
        "stopped": f"{done}{rest} The findings name rounds that the log would no longer take.",
        "checked": f"This would record {new} at {table}.{rest} Nothing was written.",
        "refused": f"Nothing was recorded at {table}.{rest} Mend every finding that is not a mispayment.",
    }
    return [*told, verdicts[reply["status"]]]
