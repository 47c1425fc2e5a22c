"""A running service on loopback: in a thread, where a test can reach its floor and clock, or as a process."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from housebook.server import serving
from housebook.server.service import Service
from support.casino import PASSWORD

HOUSEBOOK = Path(sys.executable).with_name("housebook")


class _Clients:
    url: str

    def __init__(self):
        self._open = ExitStack()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def client(self, token=None, prefix=""):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        client = httpx.Client(
            base_url=self.url + prefix, headers=headers, timeout=120, trust_env=False, verify=False
        )
        return self._open.enter_context(client)

    def browser(self, user, password=PASSWORD):
        """A client that has signed in, and holds the cookie."""
        client = self.client()
        reply = client.post("/login", data={"user": user, "password": password})
        assert reply.status_code == 303, reply.text
        return client


class Served(_Clients):
    """`with Casino(folder) as casino, Served(casino.floor) as served:` then use `served.url`.

    The floor stays the test's own, to write to and to close.
    """

    def __init__(self, floor):
        super().__init__()
        self.floor, self._tokens = floor, {}
        self.service = self._open.enter_context(closing(Service(floor)))
        listener = self._open.enter_context(serving.listen("127.0.0.1", 0))
        self.url, ready = serving.address_of(listener), threading.Event()
        self._server = serving.Server(self.service, ready.set)
        self.app = self._server.config.app
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        assert ready.wait(60), "the service did not start"

    def token(self, user):
        if user not in self._tokens:
            self._tokens[user] = self.floor.staff.create_token("admin", user)[1]
        return self._tokens[user]

    def api(self, user):
        """A client for paths under /api/v1, with a token of that user's."""
        return self.client(self.token(user), "/api/v1")

    def stop(self):
        self._server.should_exit = True
        self._thread.join(60)

    def close(self):
        self.stop()
        self._open.close()


class ServerProcess(_Clients):
    """`housebook serve` itself, on a log that no floor has open."""

    def __init__(self, path, *options, errors=None):
        super().__init__()
        self._errors = errors or path.with_name("service.log")
        with self._errors.open("w") as lines:
            self.process = subprocess.Popen(
                [HOUSEBOOK, "serve", "--db", path, "--port", "0", "--json", *options],
                stdout=subprocess.PIPE,
                stderr=lines,
                cwd=path.parent,
                env={**os.environ, "HOUSEBOOK_LOG_LEVEL": "info"},
            )
        line = self.process.stdout.readline()
        assert line, errors or self._errors.read_text()
        self.announced = json.loads(line)
        self.url = self.announced["url"]

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        return self.process.wait(60)

    def logged(self):
        return [json.loads(line) for line in self._errors.read_text().splitlines()]

    def close(self):
        self._open.close()
        if self.process.poll() is None:
            self.stop()
        self.process.stdout.close()


def ok(reply):
    """The JSON of a reply that succeeded."""
    assert reply.status_code == 200, reply.text
    return reply.json()


def refusal(reply):
    """The status and code of one that did not."""
    assert reply.is_error and reply.json()["error"]["message"], reply.text
    return reply.status_code, reply.json()["error"]["code"]


def eventually(holds, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := holds()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def scraped(served):
    """The samples of /metrics, by name without the prefix, or by that and the values of their labels."""
    reply = served.client(served.token("auditor")).get("/metrics")
    assert reply.status_code == 200, reply.text
    samples = {}
    for family in text_string_to_metric_families(reply.text):
        for sample in family.samples:
            name = sample.name.removeprefix("housebook_")
            samples[(name, *sample.labels.values()) if sample.labels else name] = sample.value
    return samples
