"""Checking a spreadsheet of rounds that were dealt elsewhere."""

import asyncio
import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated, Literal, cast

from fastapi import File, Request, UploadFile
from msgspec import Raw
from pydantic import Field

from housebook.engine.notation import Language
from housebook.present.disputes.reconciliation import ReconciliationReply
from housebook.reconcile.dates import DateOrder
from housebook.reconcile.report import ImportOptions, mapped_columns
from housebook.server import access, jobs
from housebook.server.access import API, READERS, allow
from housebook.server.api.rules import GivenRules
from housebook.server.context import MAX_UPLOAD_BYTES, current_user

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

    def reading(self) -> ImportOptions:
        mark = {"point": ".", "comma": ",", None: None}[self.decimal_mark]
        return ImportOptions(
            self.lang, mapped_columns(self.column), self.sheet, mark, self.dates, self.reverse_signs
        )


@router.post("/reconcile")
@allow(*READERS, body_bytes=MAX_UPLOAD_BYTES)
async def reconcile(request: Request, upload: Annotated[Upload, File()]) -> ReconciliationReply:
    """Settle each row under the rules, and list what was mispaid or impossible. Nothing is logged or kept."""
    service, _ = current_user(request)
    reading, rules = upload.reading(), (await upload.load(service)).rules
    with NamedTemporaryFile(prefix="housebook-") as copy:
        await asyncio.to_thread(lambda: shutil.copyfileobj(upload.file.file, copy))
        copy.flush()
        found = await service.job(
            jobs.reconcile, rules, Path(copy.name), upload.file.filename or "The file", reading
        )
    return cast(ReconciliationReply, Raw(found))  # already encoded, by the job
