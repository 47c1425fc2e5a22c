"""The errors that users see."""

from housebook.engine.hints import Hinted


class Refusal(Exception):
    """A request that cannot be met. `code` is stable, for programs; `message` is for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = str(message)  # a plain string, since this class is public

    def __str__(self) -> str:
        return self.message


class Damage(Refusal):
    """Evidence that opens, but is not as it was signed."""


def message_of(refusal: Refusal) -> str:
    """The message with its hints still as data, for a front end to word."""
    return refusal.args[1] if isinstance(refusal.args[1], Hinted) else refusal.message


def at_place(place: str, refusal: Refusal) -> Refusal:
    """The same refusal, beginning with the file, line or option that caused it."""
    return Refusal(refusal.code, Hinted(f"{place}: ", message_of(refusal)))


class Wait(Refusal):
    """The same request may succeed after `seconds`."""

    def __init__(self, code: str, message: str, seconds: int) -> None:
        super().__init__(code, message)
        self.seconds = seconds
