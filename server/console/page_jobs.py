"""The console's own jobs, for a worker's process. Those that the API shares are in `server.jobs`."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple, TypeVar

from housebook.audit.chain.reader import Chain, Logs, read_chain
from housebook.audit.disputes import chain_search, dispute_file
from housebook.audit.disputes.search import Query
from housebook.audit.log import anchors
from housebook.audit.log.findings import Finding
from housebook.audit.log.policy import Policy
from housebook.compliance import digest
from housebook.compliance.result import Return
from housebook.engine.errors import Refusal, message_of
from housebook.engine.hints import Hinted
from housebook.engine.rules import Rules
from housebook.present.compliance.digest import as_file
from housebook.present.disputes import found
from housebook.present.disputes.dispute_check import checked_lines
from housebook.present.spreadsheet import csv_bytes

T = TypeVar("T")

MAX_CSV_SEATS = 250_000


class UploadedFile(NamedTuple):
    """Small enough to hold in memory."""

    name: str
    content: bytes

    def read_with(self, reader: Callable[[Path], T]) -> T:
        """As a command would read the same file. A refusal names it as the user knows it."""
        with NamedTemporaryFile(prefix="housebook-") as copy:
            copy.write(self.content)
            copy.flush()
            try:
                return reader(Path(copy.name))
            except Refusal as refusal:
                said = message_of(refusal)
                parts = said.parts if isinstance(said, Hinted) else (said,)
                named = (
                    part.replace(copy.name, self.name) if isinstance(part, str) else part for part in parts
                )
                raise Refusal(refusal.code, Hinted(*named)) from None


def read_anchors(
    keys: Sequence[UploadedFile], checkpoints: Sequence[UploadedFile]
) -> tuple[str | None, list[str]]:
    key = str(keys[0].read_with(anchors.read_key)) if keys else None
    return key, [file.read_with(anchors.read_checkpoint) for file in checkpoints]


def check_dispute_file(
    file: UploadedFile, keys: Sequence[UploadedFile], policy: Policy | None
) -> dict[str, Any]:
    verifiers = [key.read_with(anchors.read_key) for key in keys]
    checked = file.read_with(lambda path: dispute_file.check_file(path, verifiers, policy))
    lines = list(checked_lines(checked))
    return {"round": checked.round, "ok": checked.ok, "anchored": checked.anchored, "lines": lines}


def par_sheet(rules: Rules, ante: int | None, strategy: str, as_csv: bool) -> str | bytes:
    from housebook.games.returns import known_study
    from housebook.present.maths.par_sheet import csv_of, page_of

    return (csv_of if as_csv else page_of)(known_study(rules, ante, strategy))


def require_returns(rules: Sequence[Rules]) -> None:
    from housebook.games.returns import require_known_returns

    for one in rules:
        require_known_returns(one)


def digest_file(path: Path) -> bytes:
    return as_file(digest.take(path))


def similar_players(logs: Logs, player: str) -> list[str]:
    return read_chain(logs, lambda chain: chain_search.similar_players(chain, player)) or []


def rounds_csv(logs: Logs, query: Query, newest_first: bool) -> bytes:
    def seats(chain: Chain, damaged: list[Finding]) -> Iterator[found.MatchReply]:
        for count, match in enumerate(chain_search.matches(chain, query, damaged, newest_first=newest_first)):
            if count == MAX_CSV_SEATS:
                raise Refusal("too_many_rows", f"Over {count:,} seats match. Choose a shorter period.")
            yield found.match_json(match, chain.calendar, chain.created.mode)

    def sheet(chain: Chain) -> bytes:
        damaged: list[Finding] = []
        gaps, proved = chain_search.gaps_of(chain, query), chain_search.is_proved(chain, query)
        return csv_bytes(found.csv_rows(gaps, seats(chain, damaged), damaged, proved))

    return read_chain(logs, sheet)


def return_plot(whole: Return, narrow: bool) -> str:
    from housebook.present.compliance.return_plot import running_plot

    return str(running_plot(whole, narrow))
