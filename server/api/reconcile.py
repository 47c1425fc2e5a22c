"""Checking a spreadsheet of rounds that were dealt elsewhere."""

from typing import Annotated, Literal, cast

from fastapi import File, Request, UploadFile
from msgspec import Raw
from pydantic import Field

from housebook.engine.notation import Language
from housebook.present.disputes.reconciliation import ReconciliationReply
from housebook.reconcile.dates import DateOrder
from housebook.reconcile.report import DECIMAL_MARKS, ImportOptions, mapped_columns
from housebook.server import access, jobs
from housebook.server.access import API, READERS, allow
from housebook.server.api.rules import GivenRules
from housebook.server.context import MAX_UPLOAD_BYTES, current_user
from housebook.server.uploads import temporary_copy

router = access.router(API, "Evidence")


class Upload(GivenRules):
    """The file, and exactly one of `shipped`, `yaml` and `hash` for the rules."""

    file: UploadFile = Field(description="CSV, xlsx, xls or ods, as `housebook reconcile` takes it.")
    lang: Language = Field(default="en", description="The notation of the cards.")
    column: list[str] = Field(default_factory=list, description="The sheet's own heading, as `net=Result`.")
    sheet: str | None = Field(default=None, description="Check only this sheet of a workbook.")
    decimal_mark: Literal["point", "comma"] | None = None
    dates: DateOrder | None = None
    reverse_signs: bool = Field(default=False, description="The nets are the house's, and not the player's.")

    def import_options(self) -> ImportOptions:
        mark = DECIMAL_MARKS.get(self.decimal_mark or "")
        return ImportOptions(
            self.lang, mapped_columns(self.column), self.sheet, mark, self.dates, self.reverse_signs
        )


@router.post("/reconcile")
@allow(*READERS, body_bytes=MAX_UPLOAD_BYTES)
async def reconcile(request: Request, upload: Annotated[Upload, File()]) -> ReconciliationReply:
    """Settle each row under the rules, and list what was mispaid or impossible. Nothing is logged or kept."""
    service, _ = current_user(request)
    import_options, rules = upload.import_options(), (await upload.load(service)).rules
    async with temporary_copy(upload.file) as copy:
        found = await service.job(
            jobs.reconcile, rules, copy, upload.file.filename or "The file", import_options
        )
    return cast(ReconciliationReply, Raw(found))  # already encoded, by the job
