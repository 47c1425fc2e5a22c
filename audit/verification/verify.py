"""Verifying a log, or many, in this process or on workers."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from threading import Lock

from housebook.audit.log.findings import Finding
from housebook.audit.log.notes import Verifier
from housebook.audit.log.reader import Log
from housebook.audit.verification.chains import check_chains
from housebook.audit.verification.headers import LogHeader, cross_log_queries, head_in, read_header
from housebook.audit.verification.log_checks import Job, check_log
from housebook.audit.verification.log_result import LogResult
from housebook.audit.verification.verdict import Verdict
from housebook.audit.verification.witnessing import WitnessCheck, Witnessing
from housebook.audit.verification.workers import Workers

Progress = Callable[[int, int], None]  # entries checked, of how many

MAX_LOGS_AT_ONCE = 64


def verify(
    path: Path,
    key: Verifier | None = None,
    checkpoints: Sequence[str] = (),
    progress: Progress | None = None,
    witnessing: Witnessing | None = None,
) -> Verdict:
    """Damage is a finding. Only a file that is no log, or a sound log of a newer format, is refused."""
    return verify_logs([path], [key] if key else [], checkpoints, progress, witnessing=witnessing)[0]


def verify_logs(
    paths: Sequence[Path],
    keys: Sequence[Verifier] = (),
    checkpoints: Sequence[str] = (),
    progress: Progress | None = None,
    workers: Workers | None = None,
    witnessing: Witnessing | None = None,
    opened: Mapping[Path, Log] | None = None,
) -> list[Verdict]:
    """A verdict for each log, in the order given, and then one if any key or checkpoint belongs to none.

    `opened` has the views of a reader whose own answer must rest on the same signed heads.
    """
    workers = workers or Workers()
    paths = list({path.resolve(): path for path in paths}.values())
    witnesses = witnessing and WitnessCheck(witnessing, paths, checkpoints)
    alone = len(paths) == 1  # then every key and checkpoint must be its own
    headers = [LogHeader(path) if alone else read_header(path) for path in paths]
    query, scheduler = cross_log_queries(headers), _Scheduler(headers, progress, workers)
    origin_of = {note: head.origin if (head := head_in(note)) else "" for note in checkpoints}
    jobs = [
        Job(
            header.path,
            [key for key in dict.fromkeys(keys) if alone or key.name == header.origin],
            [note for note, origin in origin_of.items() if alone or origin == header.origin],
            query[header.origin],
            workers,
            scheduler.max_in_flight,
            partial(scheduler.advance, header.path),
            (opened or {}).get(header.path),
        )
        for header in headers
    ]
    logs = scheduler.check_all(jobs)
    if witnesses:
        witnesses.check(logs)
    check_chains(logs)
    verdicts, origins = [log.verdict for log in logs], {header.origin for header in headers}
    strays = [f"The key {key}" for key in dict.fromkeys(keys) if key.name not in origins]
    strays += [
        f"A checkpoint of {name!r}" for name in dict.fromkeys(origin_of.values()) if name not in origins
    ]
    if strays and not alone:
        findings = [
            Finding("log_missing", None, None, f"{stray} belongs to none of the logs.") for stray in strays
        ]
        verdicts.append(Verdict(log=None, findings=findings))
    return verdicts


class _Scheduler:
    """Shares the workers among the logs, and adds up their progress."""

    def __init__(self, headers: Sequence[LogHeader], progress: Progress | None, workers: Workers) -> None:
        self.progress, self.workers, self.lock = progress, workers, Lock()
        self.counts = {header.path: (0, header.size) for header in headers}
        self.done, self.total = 0, sum(header.size for header in headers)
        self.running = 0

    def advance(self, path: Path, done: int, total: int) -> None:
        with self.lock:
            was_done, was_total = self.counts[path]
            self.counts[path] = done, total
            self.done, self.total = self.done + done - was_done, self.total + total - was_total
            if self.progress:
                self.progress(self.done, self.total)

    def max_in_flight(self) -> int:
        """Enough segments that no worker waits, and few enough that memory does not grow with the log."""
        return 2 + 3 * self.workers.count // self.running

    def check_log(self, job: Job) -> LogResult:
        with self.lock:
            self.running += 1
        try:
            return check_log(job)
        finally:
            with self.lock:
                self.running -= 1

    def check_all(self, jobs: Sequence[Job]) -> list[LogResult]:
        """Several logs at once, since each has one long task, the file check, that cannot be split."""
        if len(jobs) < 2 or type(self.workers) is Workers:
            return list(map(self.check_log, jobs))
        threads = ThreadPoolExecutor(min(max(2, self.workers.count), MAX_LOGS_AT_ONCE))
        try:
            futures = [threads.submit(self.check_log, job) for job in jobs]
            for future in as_completed(futures):
                future.result()  # the first refusal ends the run
            return [future.result() for future in futures]
        finally:
            threads.shutdown(wait=False, cancel_futures=True)  # closing the workers ends the rest
