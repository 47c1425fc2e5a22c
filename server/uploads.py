"""An upload as a file with a name, which a worker's process can open."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from starlette.datastructures import UploadFile


@asynccontextmanager
async def temporary_copy(upload: UploadFile) -> AsyncIterator[Path]:
    with NamedTemporaryFile(prefix="housebook-") as copy:
        await asyncio.to_thread(lambda: shutil.copyfileobj(upload.file, copy))
        copy.flush()
        yield Path(copy.name)
