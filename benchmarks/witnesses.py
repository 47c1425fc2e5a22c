"""The service with three witnesses on loopback, against the same service with none."""

import statistics
import sys
import threading
from base64 import b64decode
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import Figure, show
from service import TABLES, Table, live_log, rate, running, summary

from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify
from housebook.audit.verification.witnessing import Witnessing
from housebook.floor.sample_fork import SampleWitness

SECONDS, TURNS = 4, 5


@contextmanager
def listening(witness: SampleWitness) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            lines, _, note = self.rfile.read(int(self.headers["content-length"])).decode().partition("\n\n")
            _, old, *proof = lines.split()
            if int(old) != witness.head.size:
                status, reply = 409, f"{witness.head.size}\n"
            else:
                signature = witness.cosign(note, list(map(b64decode, proof)))
                status, reply = (200, str(signature)) if signature else (422, "")
            self.send_response_only(status)
            self.end_headers()
            self.wfile.write(reply.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def three_witnesses(log: Path) -> Iterator[Path]:
    """Yields their policy, for `serve --witnesses`."""
    key, policy = read(log, lambda opened: opened.verifier), log.with_suffix(".policy")
    with ExitStack() as stack:
        witnesses = {name: SampleWitness(f"{name}.example", key) for name in "abc"}
        lines = [f"witness {n} {it.key} {stack.enter_context(listening(it))}" for n, it in witnesses.items()]
        policy.write_text("\n".join([*lines, "group three all a b c", "quorum three"]))
        yield policy


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        watched, alone = Path(name, "watched.db"), Path(name, "alone.db")
        ours, theirs = ([Table(it, token) for it in TABLES] for token, _ in map(live_log, (watched, alone)))
        serve = [Path(sys.executable).with_name("housebook"), "serve", "--port", "0", "--json", "--db"]
        with (
            three_witnesses(watched) as policy,
            running([*serve, watched, "--witnesses", policy], watched.with_suffix(".log")) as port,
            running([*serve, alone], alone.with_suffix(".log")) as other,
        ):
            turns = [(rate(ours, port, SECONDS), rate(theirs, other, SECONDS)) for _ in range(TURNS)]
        verdict = verify(watched, witnessing=Witnessing.of(policy.read_text(), 0))
        if not verdict.ok or verdict.witnessed_entries != verdict.entries:
            raise RuntimeError("the witnesses did not cosign the whole log")
    our_rates, their_rates = map(list, zip(*turns, strict=True))
    yield Figure(
        f"Starts and decisions over HTTP, {len(TABLES)} tables at once, with three witnesses",
        "the same with none",
        statistics.median(our_rates) / statistics.median(their_rates),
        "higher",
        0.9,
        detail=summary(ours, our_rates),
    )


if __name__ == "__main__":
    show(measure())
