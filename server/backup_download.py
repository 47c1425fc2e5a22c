"""A fresh backup as a file to save, for the API and the console."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.responses import Response, StreamingResponse

from housebook.floor.backup import backup_name
from housebook.server.replies import download
from housebook.server.service import Service

_CHUNK_BYTES = 1 << 18


async def backup_download(service: Service) -> Response:
    with TemporaryDirectory(prefix="housebook-") as folder:
        copy = backup_name(Path(folder), service.path)
        await service.backup(copy)
        size, file = copy.stat().st_size, copy.open("rb")  # it has no name from here on, so none is left

    def chunks() -> Iterator[bytes]:
        with file:
            yield from iter(lambda: file.read(_CHUNK_BYTES), b"")

    headers = {**download(b"", copy.name, "application/vnd.sqlite3").headers, "content-length": str(size)}
    return StreamingResponse(chunks(), headers=headers)
