"""A witness on loopback, from the text of C2SP tlog-witness and RFC 9162. It shares no code with ours."""

import re
import threading
import time
from base64 import b64decode, b64encode
from contextlib import suppress
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from housebook.audit.log.policy import read_policy
from housebook.audit.log.reader import read
from housebook.server.witnesses.cosigner import Cosigner

REQUEST = re.compile(r"old (0|[1-9]\d*)\n((?:[A-Za-z0-9+/]{43}=\n){0,63})\n((?:.+\n){3})\n((?:— \S+ \S+\n)+)")


def extends(first, first_hash, second, second_hash, path):
    """RFC 9162, section 2.1.4.2, step by step."""
    if not path:
        return False
    if first & (first - 1) == 0:
        path = [first_hash, *path]
    fn, sn = first - 1, second - 1
    while fn & 1:
        fn, sn = fn >> 1, sn >> 1
    fr = sr = path[0]
    for c in path[1:]:
        if sn == 0:
            return False
        if fn & 1 or fn == sn:
            fr, sr = sha256(b"\x01" + c + fr).digest(), sha256(b"\x01" + c + sr).digest()
            while fn and not fn & 1:
                fn, sn = fn >> 1, sn >> 1
        else:
            sr = sha256(b"\x01" + sr + c).digest()
        fn, sn = fn >> 1, sn >> 1
    return (fr, sr, sn) == (first_hash, second_hash, 0)


class Cosigning:
    """A witness's key."""

    def __init__(self, name):
        self.name, self.clock = name, time.time
        self._secret = Ed25519PrivateKey.from_private_bytes(sha256(name.encode()).digest())
        typed = b"\x04" + self._secret.public_key().public_bytes_raw()
        self._id = sha256(f"{name}.example\n".encode() + typed).digest()[:4]
        self.key = f"{name}.example+{self._id.hex()}+{b64encode(typed).decode()}"
        self.url = ""

    def line(self, note, at=None):
        """Its cosignature on a note, or on a note's text."""
        text, at = note.split("\n\n")[0].rstrip("\n") + "\n", int(self.clock() if at is None else at)
        signature = self._secret.sign(f"cosignature/v1\ntime {at}\n{text}".encode())
        return f"— {self.name}.example {b64encode(self._id + at.to_bytes(8) + signature).decode()}\n"


class Witness(Cosigning):
    """`with Witness("w1", log) as witness:`. Set `delay`, or `misbehave(handler, body)`, for a bad one."""

    def __init__(self, name, *logs):
        super().__init__(name)
        self.delay, self.misbehave = 0, None
        self.keys, self.heads, self.answers = {}, {}, []
        self.stopped, self._lock = threading.Event(), threading.Lock()
        for log in logs:
            self.trust(log)

    def trust(self, log):
        key = str(read(log, lambda it: it.verifier))
        self.keys[key.partition("+")[0]] = key

    def size_of(self, log):
        return self.heads.get(read(log, lambda it: it.verifier.name), (0,))[0]

    def add_checkpoint(self, body):
        """The status and the text of the reply."""
        if not (request := REQUEST.fullmatch(body)):
            return 400, "malformed\n"
        old, proof, text = int(request[1]), list(map(b64decode, request[2].split())), request[3]
        origin, size, root = text.splitlines()
        size, root = int(size), b64decode(root)
        if origin not in self.keys:
            return 404, "unknown log\n"
        public = Ed25519PublicKey.from_public_bytes(b64decode(self.keys[origin].split("+", 2)[2])[1:])
        try:
            public.verify(b64decode(request[4].split()[2])[4:], text.encode())
        except InvalidSignature:
            return 403, "bad signature\n"
        if old > size:
            return 400, "old size is larger\n"
        with self._lock:
            known, known_root = self.heads.get(origin, (0, None))
            if old != known or (old == size and root != known_root):
                return 409, f"{known}\n"
            if not (not proof if old in (0, size) else extends(old, known_root, size, root, proof)):
                return 422, "bad consistency proof\n"
            self.heads[origin] = size, root
        return 200, self.line(text)

    def __enter__(self):
        witness = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"])).decode()
                witness.stopped.wait(witness.delay)
                with suppress(OSError):
                    if self.path != "/prefix/add-checkpoint":
                        self.reply(404, "no such path\n")
                    elif witness.misbehave:
                        witness.misbehave(self, body)
                    else:
                        self.reply(*witness.add_checkpoint(body))

            def reply(self, status, text, **headers):
                witness.answers.append((self.path, status))
                self.send_response(status)
                kind = "text/x.tlog.size" if status == 409 else "text/plain; charset=utf-8"
                for name, value in {
                    "content-type": kind,
                    "content-length": len(text.encode()),
                    **headers,
                }.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # a client that gave up
        self.url = f"http://127.0.0.1:{self._server.server_port}/prefix"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()


def policy_text(*witnesses, need="all", logs=()):
    lines = [f"log {read(log, lambda it: it.verifier)}" for log in logs]
    lines += [f"witness {it.name} {it.key} {it.url}" for it in witnesses]
    return "\n".join(
        [*lines, f"group quorate {need} {' '.join(it.name for it in witnesses)}", "quorum quorate", ""]
    )


def policy_file(folder, *witnesses, **how):
    (path := folder / "witnesses.policy").write_text(policy_text(*witnesses, **how), encoding="utf-8")
    return path


def cosign(log, policy):
    """Do for a log what the service does between its start and its stop. Returns the last status."""
    cosigner = Cosigner(read_policy(policy), lambda: log)
    with cosigner.running():
        pass
    return cosigner.status()
