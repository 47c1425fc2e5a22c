"""Checking a spreadsheet of rounds that were dealt elsewhere."""

import asyncio
import shutil
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Annotated, Literal

from fastapi import File, Request, Response, UploadFile
from pydantic import Field

from housebook.audit.reconcile.dates import DateOrder
from housebook.audit.reconcile.report import Reading
from housebook.engine.errors import Refusal
from housebook.engine.notation import Language
from housebook.server import access, jobs
from housebook.server.access import API, READERS, allow
from housebook.server.api import shapes
from housebook.server.api.rules import GivenRules
from housebook.server.replies import Json
from housebook.server.visit import MOST_UPLOAD_BYTES, acting

router = access.router(API, "Evidence")


class Upload(GivenRules):
    """The file, and exactly one of `shipped`, `yaml` and `hash` for the rules."""

    file: UploadFile = Field(description="CSV or xlsx, with the columns that `housebook reconcile` takes.")
    lang: Language = Field(default="en", description="The notation of the cards.")
    column: list[str] = Field(default_factory=list, description="The sheet's own heading, as `net=Result`.")
    sheet: str | None = Field(default=None, description="Check only this sheet of a workbook.")
    decimal_mark: Literal["point", "comma"] | None = None
    dates: DateOrder | None = None

    def reading(self) -> Reading:
        columns = {name: heading for name, _, heading in (text.partition("=") for text in self.column)}
        if len(columns) < len(self.column) or not all(columns.values()):
            raise Refusal("bad_column", "Give each column once, as in net=Result.")
        mark = {"point": ".", "comma": ",", None: None}[self.decimal_mark]
        return Reading(self.lang, columns, self.sheet, mark, self.dates)


@router.post("/reconcile", response_model=shapes.Reconciliation)
@allow(*READERS, body_bytes=MOST_UPLOAD_BYTES)
async def reconcile(request: Request, upload: Annotated[Upload, File()]) -> Response:
    """Settle each row under the rules, and list what was mispaid or impossible. Nothing is logged or kept."""
    service, _ = acting(request)
    reading, rules = upload.reading(), (await upload.load(service)).rules
    with NamedTemporaryFile(prefix="housebook-") as copy:
        await asyncio.to_thread(lambda: shutil.copyfileobj(upload.file.file, copy))
        copy.flush()
        found = await service.job(
            jobs.reconcile, rules, Path(copy.name), upload.file.filename or "The file", reading
        )
    return Response(found, media_type=Json.media_type)
