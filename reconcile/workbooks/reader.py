"""Read a workbook in another process.

calamine is native code that ends its process when it cannot get memory, and two cells far apart make it
ask for gigabytes. So it runs under caps on memory and time, and its death is only a refusal.
"""

import io
import signal
import subprocess
import sys
import zipfile

import msgspec

from housebook.engine.errors import Refusal
from housebook.reconcile.cells import Row, Sheet
from housebook.reconcile.workbooks.messages import Kind, Reply, Request, damaged, too_many_cells

MAX_UNPACKED_BYTES = 512 * 2**20
MAX_EXPANSION = 100  # real workbooks unpack to about ten times their size
MAX_PARTS = 10_000  # of the zip file; each sheet is one
MAX_CELLS = 2**25  # over all sheets, with the empty ones between
_ALWAYS_UNPACKED_BYTES = 8 * 2**20

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how workbooks begin


def read_workbook(content: bytes, chosen: str | None, currency: str) -> list[Sheet]:
    """Every sheet, or the one called `chosen`."""
    most = min(MAX_UNPACKED_BYTES, max(_ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * len(content)))
    kind, size = _unpacked(content, most) if content.startswith(ZIP) else ("xls", len(content))
    request = Request(
        kind,
        content,
        chosen,
        currency,
        max_cells=MAX_CELLS,
        max_characters=most,
        max_memory=2**30 + 32 * size,
        max_seconds=10 + (size >> 19),
    )
    done = subprocess.run(
        [sys.executable, "-P", "-m", f"{__package__}.worker"],  # -P: import nothing from the current folder
        input=msgspec.msgpack.encode(request),
        capture_output=True,
        check=False,
    )
    if done.returncode == -signal.SIGXCPU:
        raise damaged(f"reading it took over {request.max_seconds} seconds")
    if done.returncode in (-signal.SIGABRT, -signal.SIGKILL):
        raise too_many_cells(MAX_CELLS)
    if done.returncode < 0:
        raise damaged(f"reading it ended in signal {-done.returncode}")
    if done.returncode:
        raise RuntimeError(f"The workbook reader failed: {done.stderr.decode(errors='replace')[-500:]}")
    reply = msgspec.msgpack.decode(done.stdout, type=Reply)
    if reply.refusal:
        raise Refusal(*reply.refusal)
    return [Sheet(name, map(msgspec.msgpack.Decoder(Row).decode, rows)) for name, rows in reply.sheets]


def _unpacked(content: bytes, most: int) -> tuple[Kind, int]:
    """The kind of a zipped workbook and its size, from the list of its parts."""
    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise damaged(error) from None
    if len(parts) > MAX_PARTS:
        raise Refusal("file_too_large", f"It has more than {MAX_PARTS:,} sheets and other parts. Split it.")
    if (size := sum(part.file_size for part in parts)) > most:
        raise Refusal(
            "file_too_large",
            f"It unpacks to {size >> 20:,} MiB, and the limit for a workbook of its size is "
            f"{most >> 20} MiB. Save the rounds as CSV.",
        )
    return "ods" if any(part.filename == "META-INF/manifest.xml" for part in parts) else "xlsx", size
