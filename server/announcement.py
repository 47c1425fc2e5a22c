"""How a command finds the service that holds its log, and knows that it has found no other program.

The service keeps its address and a random secret in a private file beside the log. A file left by a kill
names a port that anyone may have taken since, so a command first asks for proof of the secret.
"""

import hmac
import secrets
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from housebook.audit.log.access import beside, writer_is_running
from housebook.audit.log.files import staged
from housebook.engine.errors import Refusal
from housebook.floor.logging import logger


class Address(NamedTuple):
    url: str
    secret: str

    def proof(self, challenge: str, log: Path) -> str:
        """It covers the file's identity, since a copy of the log's folder has a copy of the secret."""
        status = log.stat()
        message = f"{status.st_dev} {status.st_ino} {challenge}"
        return hmac.new(self.secret.encode(), message.encode(), "sha256").hexdigest()


def http_url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def announced(log: Path) -> Address | None:
    """Where the log's writer may be listening. None if there is no writer, or it is no service of ours."""
    if not writer_is_running(log):
        return None
    try:
        return msgspec.json.decode(_file(log).read_bytes(), type=Address)
    except (OSError, ValueError, RecursionError):
        return None


class Announcement:
    def __init__(self) -> None:
        self.address = Address("", secrets.token_hex(32))
        self._published: Path | None = None

    def listening_at(self, host: str, port: int) -> None:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.address = self.address._replace(url=http_url(host, port))

    def publish(self, log: Path) -> None:
        """Beside the log that the service now holds, and no longer beside the one before."""
        self.withdraw()
        try:
            with staged(_file(log), replace=True, private=True) as draft:
                draft.write_bytes(msgspec.json.encode(self.address) + b"\n")
            self._published = _file(log)
        except (OSError, Refusal) as error:  # the tables matter more, and commands still have --url
            logger().error("address_not_published", log=str(log), error=str(error))

    def withdraw(self) -> None:
        if self._published:
            with suppress(OSError):  # a file that is left misleads nobody
                self._published.unlink()
        self._published = None

    def is_secret(self, text: str) -> bool:
        return hmac.compare_digest(text.encode(), self.address.secret.encode())


def _file(log: Path) -> Path:
    return beside(log, ".service")
