"""A form as it was sent, so that a refusal can be shown beside it with what was typed."""

from dataclasses import dataclass, field
from types import TracebackType
from typing import Any, Self

from starlette.datastructures import ImmutableMultiDict, UploadFile
from starlette.requests import Request

from housebook.engine.errors import Refusal
from housebook.server.context import wants_page

# The refusals that one box alone can cause, in whichever form has it.
_FIELD_AT_FAULT = {
    "code_needed": "otp",
    "code_wrong": "otp",
    "code_used": "otp",
    "bad_code": "new_otp",
    "bad_label": "label",
    "tokens_exist": "tokens",
}


@dataclass
class Form:
    """`with form:` keeps a refusal for the page to show. A client that asked for no page gets it as JSON."""

    action: str = ""
    values: ImmutableMultiDict[str, Any] = field(default_factory=ImmutableMultiDict)
    wants_page: bool = True
    refusal: Refusal | None = None
    placed: bool = False

    @classmethod
    async def of(cls, request: Request) -> Self:
        values = await request.form() if request.method == "POST" else request.query_params
        return cls(request.scope["path"], values, wants_page(request))

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        if isinstance(error, Refusal) and self.wants_page:
            self.refusal = error
            return True
        return False

    def is_at(self, action: str, **fixed: str) -> bool:
        """`fixed` tells apart forms that share an action, such as Suspend and Resume."""
        return action == self.action and all(self.text(name) == value for name, value in fixed.items())

    def at(self, action: str, **fixed: str) -> "Form":
        """What the page's form with this action should hold: this, if it is the one that was sent."""
        if not self.is_at(action, **fixed):
            return Form(action)
        self.placed = True
        return self

    def blames(self, name: str) -> bool:
        return self.refusal is not None and _FIELD_AT_FAULT.get(self.refusal.code) == name

    def text(self, name: str) -> str:
        """Exactly as it was typed. A browser sends each line break as two characters."""
        return next(iter(self.texts(name)), "").replace("\r\n", "\n")

    def texts(self, name: str) -> list[str]:
        return [value for value in self.values.getlist(name) if isinstance(value, str)]

    def given(self, name: str) -> str | None:
        return self.text(name).strip() or None

    def files(self, name: str) -> list[UploadFile]:
        return [file for file in self.values.getlist(name) if isinstance(file, UploadFile) and file.filename]

    def file(self, name: str) -> UploadFile:
        if not (files := self.files(name)):
            raise Refusal("no_file", "Choose a file.")
        return files[0]

    def choice(self, name: str, choices: dict[str, Any]) -> Any:
        if self.text(name) not in choices:
            raise Refusal("invalid_request", f"Choose one of the options for “{name.replace('_', ' ')}”.")
        return choices[self.text(name)]

    def seat(self) -> int:
        return int(self.choice("seat", {str(seat): seat for seat in range(1, 8)}))

    def moment(self, name: str) -> str | None:
        """A date box and the time box beside it, as one text for the operator's calendar."""
        day, clock = self.given(name), self.given(f"{name}_time")
        if clock and not day:
            raise Refusal("bad_time", f"Give a date to go with the time {clock[:20]}.")
        return f"{day} {clock}" if clock else day

    def tables(self) -> list[str]:
        """Those that were ticked, and those that were typed."""
        typed = (name.strip().lower() for name in self.text("other_tables").split(","))
        return sorted({*self.texts("table"), *filter(None, typed)})

    def new_password(self) -> str:
        if self.text("password") != self.text("again"):
            raise Refusal("bad_password", "The two new passwords are not the same. Type both again.")
        return self.text("password")

    @property
    def request_id(self) -> str | None:
        return self.given("request_id")
