"""The one way to say no."""


class Refusal(Exception):
    """A request that cannot be met. `code` is stable, for programs; `message` is for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class Damage(Refusal):
    """Evidence that opens, but is not as it was signed."""
