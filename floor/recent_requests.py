"""The latest request ids, taken from the signed entries. A look-up column could hide one of them."""

from collections import OrderedDict

import msgspec

from housebook.audit.log.entries import Request
from housebook.audit.log.reader import Log
from housebook.engine.errors import Damage
from housebook.engine.hints import Hint, Hinted

MAX_RECENT_ENTRIES = 10_000


class _Entry(msgspec.Struct):
    request: Request | None = None


_decode = msgspec.json.Decoder(_Entry).decode


class RecentRequests:
    def __init__(self, log: Log) -> None:
        self._seqs: OrderedDict[str, int] = OrderedDict()
        first = max(0, log.head.size - MAX_RECENT_ENTRIES)
        rows = log.rows("seq >= ?", [first])
        for seq in range(first, log.head.size):
            row = next(rows, None)
            if row is None or row.seq != seq or not log.is_signed(row):
                message = f"Entry {seq} is not as the signed head has it, so a retry could go unrecognised. "
                raise Damage("not_signed", Hinted(message, Hint.VERIFY_TO_SEE_ALL))
            if request := _decode(row.text).request:
                self.add(request.id, seq)

    def add(self, request_id: str, seq: int) -> None:
        self._seqs.setdefault(request_id, seq)
        if len(self._seqs) > MAX_RECENT_ENTRIES:
            self._seqs.popitem(last=False)

    def seq_of(self, request_id: str) -> int | None:
        return self._seqs.get(request_id)
