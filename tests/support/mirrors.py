"""Running a mirror: as a command, or on a log's files with no service between."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from housebook.audit.log.reader import read
from housebook.floor.mirror.excerpts import Excerpt, excerpt_of
from housebook.floor.mirror.follower import follow


def key_of(path):
    return read(path, lambda log: log.verifier)


def key_file(path):
    (file := path.with_suffix(".pub")).write_text(f"{key_of(path)}\n")
    return file


def contents(path):
    """Every row but the snapshots, of which a copy may hold other ones."""
    tables = ("entries", "head", "tree", "players", "shift_keys", "sqlite_master")
    columns = {"sqlite_master": "name, sql"}
    return read(
        path,
        lambda log: {
            name: sorted(log.db.execute(f"SELECT {columns.get(name, '*')} FROM {name}"), key=repr)
            for name in tables
        },
    )


class Files:
    """What a service on `path` would answer. `alter` gets each excerpt on its way."""

    def __init__(self, path, alter=lambda excerpt: excerpt):
        self.path, self.alter = path, alter

    def excerpt(self, origin, start, end, wait):
        return Excerpt.parse(self.alter(excerpt_of(self.path, origin, start, end)).encoded())


def mirrored(path, copy, *logs, source=None):
    """One run, with the keys of `logs`, or else of `path`. Returns each log's status."""
    return list(follow(copy, [key_of(log) for log in logs or [path]], source or Files(path), once=True))


def codes(statuses):
    return {finding.code for finding in statuses[-1].findings}


@contextmanager
def answering(path, send):
    """A stand-in for the service. `send` gets the request's handler and the honest reply."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked = dict(parse_qsl(urlsplit(self.path).query))
            end = int(asked.get("end", 0)) or None
            send(self, excerpt_of(path, asked.get("origin"), int(asked["start"]), end).encoded())

        def reply(self, body, length=None, status=200):
            self.send_response_only(status)
            if length:
                self.send_header("content-length", str(length))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
