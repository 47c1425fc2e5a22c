"""Three witnesses on loopback, for a service that is being measured."""

import threading
from base64 import b64decode
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from housebook.audit.log.reader import read
from housebook.floor.sample_fork import SampleWitness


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
