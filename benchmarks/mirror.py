"""A mirror: its catch-up against `verify`, what resuming costs, and what it costs the service."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import Figure, Run, command, memory, run, show
from logs import log_of
from service import TABLES, Table, live_log, rate, running, summary
from witnesses import three_witnesses

from housebook.audit.log.entries import TESTER
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.audit.verification.witnessing import Witnessing
from housebook.engine.round import Stake
from housebook.floor import autoplay
from housebook.floor.floor import Floor
from housebook.floor.mirror.places import mark

LONG, NEW = 1_000_000, 1000  # rounds
SECONDS, TURNS = 3, 5


def auditor_token(path: Path) -> str:
    with Floor(path) as floor:
        admin = TESTER if floor.state.is_test else "admin"
        floor.staff.add(admin, "mirror", "auditor", None)
        return floor.staff.create_token(admin, "mirror")[1]


def copy_of(path: Path) -> Path:
    return path.with_suffix(".copies") / "copy.db"


def mirror_of(path: Path, port: int) -> list[object]:
    (key := path.with_suffix(".pub")).write_text(str(read(path, lambda log: log.verifier)))
    copy_of(path).parent.mkdir(exist_ok=True)
    return ["mirror", "--url", f"http://127.0.0.1:{port}", "--db", copy_of(path), "--key", key, "--json"]


def served(path: Path, *options: object) -> AbstractContextManager[int]:
    return running(
        [*command("serve", "--db", path, "--port", 0, "--json", *options)], path.with_suffix(".log")
    )


class Casino:
    def __init__(self, folder: Path, rounds: int) -> None:
        self.path, self.rounds = folder / f"{rounds}.db", rounds
        for ending in (".db", ".key", ".head"):
            shutil.copy(log_of(rounds).with_suffix(ending), self.path.with_suffix(ending))
        self._token = auditor_token(self.path)

    def start_copy(self) -> None:
        """As a mirror would have left it, without the wait."""
        self.path.with_suffix(".copies").mkdir()
        mark(shutil.copyfile(self.path, copy_of(self.path)))

    def play(self, rounds: int) -> None:
        with Floor(self.path) as floor:
            ante = floor.state.rules[floor.state.tables["main"].tenure.rules].ante.min
            autoplay.play(floor, TESTER, "main", (Stake("p1", ante),), rounds)

    def mirrored(self, port: int, rounds: int) -> Run:
        os.environ["HOUSEBOOK_TOKEN"] = self._token
        try:
            done = run(*mirror_of(self.path, port), "--once")
        finally:
            del os.environ["HOUSEBOOK_TOKEN"]
        if not (status := json.loads(done.output))["ok"] or status["new_rounds"] != rounds:
            raise RuntimeError(f"the mirror did not take {rounds} rounds: {status}")
        return done

    def catch_up(self) -> Run:
        shutil.rmtree(self.path.with_suffix(".copies"), ignore_errors=True)
        with served(self.path) as port:
            return self.mirrored(port, self.rounds)

    def resume(self) -> Run:
        self.play(NEW)
        with served(self.path) as port:
            return self.mirrored(port, NEW)


def catching_up(rounds: int) -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        small, large = (Casino(Path(name), count) for count in (rounds // 10, rounds))
        turns = [(large.catch_up(), run("verify", "--db", large.path, "--json")) for _ in range(2)]
        if not all(json.loads(verified.output)["ok"] for _, verified in turns):
            raise RuntimeError("the log does not verify")
        ours, theirs = (min(runs) for runs in zip(*turns, strict=True))
        yield Figure(
            f"`mirror --once` on {rounds:,} rounds, from nothing",
            "`verify` in one process",
            theirs.seconds / ours.seconds,
            "higher",
            0.5,
            detail=f"{rounds / ours.seconds:,.0f} rounds a second against {rounds / theirs.seconds:,.0f}",
        )
        yield memory("`mirror`", small.catch_up(), ours)


def resuming(long_rounds: int) -> Figure:
    with TemporaryDirectory() as name:
        casinos = [Casino(Path(name), rounds) for rounds in (long_rounds, long_rounds // 100)]
        for casino in casinos:
            casino.start_copy()
        turns = [[casino.resume().seconds for casino in casinos] for _ in range(3)]
    late, early = map(min, zip(*turns, strict=True))
    return Figure(
        f"`mirror --once` for {NEW:,} new rounds, after {long_rounds:,}",
        f"The same after {long_rounds // 100:,}",
        late / early,
        "lower",
        2,
        1,
        f"{late:.2f} s against {early:.2f} s",
    )


@contextmanager
def following(path: Path, port: int, token: str) -> Iterator[None]:
    """At the lowest priority, so that it has only the processor time that the tables leave."""

    def wait_until_level() -> None:
        while not copy_of(path).exists() or len({read(it, lambda log: log.head) for it in logs}) > 1:
            if mirror.poll() is not None:
                raise RuntimeError("the mirror stopped")
            time.sleep(0.1)

    logs, env = (path, copy_of(path)), os.environ | {"HOUSEBOOK_TOKEN": token}
    niced = ["nice", "-n", "19", *command(*mirror_of(path, port))]
    with subprocess.Popen(niced, env=env, stdout=subprocess.DEVNULL) as mirror:
        try:
            wait_until_level()
            yield
            wait_until_level()
        finally:
            mirror.terminate()


def watched_service(seconds: float) -> Figure:
    with TemporaryDirectory() as name:
        watched, alone = Path(name, "watched.db"), Path(name, "alone.db")
        ours, theirs = ([Table(it, token) for it in TABLES] for token, _ in map(live_log, (watched, alone)))
        token, turns, behind = auditor_token(watched), [], []
        with (
            three_witnesses(watched) as policy,
            served(watched, "--witnesses", policy) as port,
            served(alone) as other,
            following(watched, port, token),
        ):
            for _ in range(TURNS):
                our_rate = rate(ours, port, seconds)
                size, copied = (read(it, lambda log: log.head.size) for it in (watched, copy_of(watched)))
                behind.append(max(0, size - copied))
                turns.append((our_rate, rate(theirs, other, seconds)))
        verdict = verify(watched, witnessing=Witnessing.of(policy.read_text(), 0))
        if not verdict.ok or verdict.witnessed_entries != verdict.entries:
            raise RuntimeError("the witnesses did not cosign the whole log")
    our_rates, their_rates = map(list, zip(*turns, strict=True))
    return Figure(
        f"Starts and decisions over HTTP, {len(TABLES)} tables at once, with a mirror and three witnesses",
        "the same with none",
        statistics.median(our_rates) / statistics.median(their_rates),
        "higher",
        0.9,
        detail=f"{summary(ours, our_rates)}; the mirror at most {max(behind):,} entries behind",
    )


def measure(long_rounds: int = LONG, seconds: float = SECONDS) -> Iterator[Figure]:
    yield from catching_up(long_rounds // 10)
    yield resuming(long_rounds)
    yield watched_service(seconds)


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:3])))
