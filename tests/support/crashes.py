"""A real writer is killed, or runs out of disk, and the next one retries whatever was not acknowledged.

python -m support.crashes kill 200
python -m support.crashes limit 50              # the size of a file is capped
python -m support.crashes fill 50 SMALL_FOLDER  # a folder on a small file system is really filled
"""

import json
import os
import resource
import select
import signal
import sys
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random

import housebook
from housebook.audit.log.entries import TESTER, RoundSettled
from housebook.audit.log.reader import read
from housebook.floor.create import create_log
from housebook.floor.floor import Floor
from housebook.rules.loader import load_text

RULES = "name: crashes\nextends: caribbean-stud-progressive\ntimeout: none\n"
SEAT = {"player": "p1", "ante": "10", "side_bets": {"jackpot": "1"}}


def write(log, first_step, acknowledge):
    """Step n is always the same request: a round's start, then its two seats' bets."""
    with housebook.open_log(log) as dealer:
        for step in count(first_step):
            number, seat = divmod(step, 3)
            if seat:
                view = dealer.decide(f"main-{number + 1}", seat, "bet", request_id=str(step))
            else:
                view = dealer.start_round("main", [SEAT, SEAT], request_id=str(step))
            acknowledge(json.dumps([step, view["round"], [each["net"] for each in view["seats"]]]))


def in_a_child(log, first_step, prepare, meanwhile):
    """Returns what the child acknowledged before it was killed or refused."""
    pipe = os.pipe()
    with os.fdopen(pipe[0]) as reader:
        if not (child := os.fork()):
            status = 1
            try:
                prepare()
                write(log, first_step, lambda line: os.write(pipe[1], f"{line}\n".encode()))
            except housebook.Refusal as refusal:
                status = refusal.code not in ("write_failed", "cannot_read")
                if status:
                    print(refusal.code, refusal, file=sys.stderr)
            except BaseException:
                sys.excepthook(*sys.exc_info())
            finally:
                os._exit(status)
        os.close(pipe[1])
        meanwhile(child, reader)
        lines = reader.readlines()
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (0, -signal.SIGKILL), "the writer broke"
    return [json.loads(line) for line in lines]


def killed(log, step, random):
    def kill(child, acknowledgements):
        if random.random() < 0.75:  # the others land while it recovers from the kill before
            select.select([acknowledgements], [], [])
        time.sleep(random.uniform(0, 0.03))
        os.kill(child, signal.SIGKILL)

    return in_a_child(log, step, lambda: None, kill)


def limited(log, step, random):
    most = random.randrange(1, 600_000)
    return in_a_child(
        log, step, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)), lambda *_: None
    )


def filled(log, step, random):
    ballast = log.with_name("ballast")
    with ballast.open("wb", buffering=0) as file:
        with suppress(OSError):
            while file.write(bytes(65_536)):
                pass
        file.truncate(max(0, file.tell() - random.randrange(600_000)))
    try:
        return in_a_child(log, step, lambda: None, lambda *_: None)
    finally:
        ballast.unlink()


def check(log, acknowledged):
    entries = read(log, lambda opened: list(opened.select("1")))
    requests = [int(entry.request.id) for entry in entries if entry.request]
    assert requests == list(range(len(requests))), "a request was skipped or logged twice"
    assert len(acknowledged) <= len(requests) <= len(acknowledged) + 1, "an acknowledged request is missing"
    paid = [
        (entry.round, [seat.net for seat in entry.result.seats])
        for entry in entries
        if isinstance(entry, RoundSettled)
    ]
    told = [(name, [int(net.replace(".", "")) for net in nets]) for _, name, nets in acknowledged if nets[0]]
    assert paid[: len(told)] == told and len(paid) == len(requests) // 3, "a round was not paid once, as told"
    verdict = housebook.verify(log)
    assert verdict["ok"], verdict["findings"]


def main(fault, times, folder=None):
    random, acknowledged = Random(0), []
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        create_log(log := Path(scratch) / "t.db")
        with Floor(log) as floor:
            floor.office.set_rules(TESTER, "main", load_text(RULES, "rules").rules, ())
        housebook.open_log(log).close()  # so that each child has nothing left to import
        for done in range(1, int(times) + 1):
            run = {"kill": killed, "limit": limited, "fill": filled}[fault]
            acknowledged += run(log, len(acknowledged), random)
            if done % 10 == 0 or done == int(times):
                check(log, acknowledged)
    print(f"{times} faults, {len(acknowledged)} requests acknowledged, none lost and none repeated")


if __name__ == "__main__":
    main(*sys.argv[1:])
