"""An operation between a command and a service. Both are one release, so this is no public interface.

A request is the arguments, by name, as JSON. A reply is one line of JSON, in which each `Spool` stands as
its length, and then the bytes of those spools.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, get_type_hints

import msgspec

from housebook.engine.errors import Refusal
from housebook.engine.hints import Hinted
from housebook.server.operations.base import Operation, Spool

COMMANDS = "/commands"
PROOF, SIGN_IN, SIGN_OUT, RUN = (f"{COMMANDS}/{name}" for name in ("proof", "sign-in", "sign-out", "run"))
LOCAL_HEADER = "x-housebook-local"
SAME_RELEASE = "The command and the service must be the same release of Housebook."

_CHUNK_BYTES = 1 << 18

AnyOperation = Operation[..., Any]


def _sent_names(operation: AnyOperation) -> list[str]:
    _, *parameters = inspect.signature(operation.function).parameters.values()
    return [it.name for it in parameters if it.kind is not it.KEYWORD_ONLY]


def arguments_by_name(operation: AnyOperation, *args: object, **named: object) -> dict[str, Any]:
    bound = inspect.signature(operation.function).bind(None, *args, **named)
    bound.apply_defaults()
    return {name: bound.arguments[name] for name in _sent_names(operation)}


@cache
def request_type(operation: AnyOperation) -> type[msgspec.Struct]:
    types = get_type_hints(operation.function, include_extras=True)
    fields = [(name, types[name]) for name in _sent_names(operation)]
    return msgspec.defstruct(operation.name, fields, forbid_unknown_fields=True)


def reply_type(operation: AnyOperation) -> Any:
    return get_type_hints(operation.function)["return"]


def _local_only() -> Refusal:
    return Refusal(
        "local_only",
        "That names a file on the service's machine, so it can be asked for only there, with --db.",
    )


def encode_request(arguments: Mapping[str, object], is_local: bool) -> bytes:
    def path_text(value: object) -> str:
        if not isinstance(value, Path):
            return _text(value)
        if not is_local:
            raise _local_only()
        return str(value.absolute())  # the service works in another folder

    return msgspec.json.encode(arguments, enc_hook=path_text)


def decode_request(operation: AnyOperation, body: bytes, is_local: bool) -> dict[str, Any]:
    def path(_: type, text: Any) -> Path:
        if not is_local:
            raise _local_only()
        return Path(text)

    try:
        return msgspec.structs.asdict(msgspec.json.decode(body, type=request_type(operation), dec_hook=path))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal("invalid_request", f"The request cannot be read: {error}.") from None


def encode_reply(reply: object) -> Iterator[bytes]:
    spools: list[Spool] = []

    def plain(value: object) -> int | str:
        if not isinstance(value, Spool):
            return _text(value)
        spools.append(value)
        return value.path.stat().st_size

    yield msgspec.json.encode(reply, enc_hook=plain) + b"\n"
    for spool in spools:
        with spool.path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk


def decode_reply(operation: AnyOperation, chunks: Iterator[bytes], new_spool: Callable[[], Spool]) -> Any:
    """Raises `ValueError` for anything but a whole reply."""
    lengths: list[tuple[Spool, int]] = []

    def special(kind: type, value: Any) -> object:
        if kind is not Spool:
            return kind(value)
        lengths.append((new_spool(), int(value)))
        return lengths[-1][0]

    line, rest = bytearray(), b""
    for chunk in chunks:
        head, end, rest = chunk.partition(b"\n")
        line += head
        if end:
            break
    reply = msgspec.json.decode(line, type=reply_type(operation), dec_hook=special)
    for spool, length in lengths:
        with spool.path.open("wb") as file:
            while missing := length - file.tell():
                if not (rest := rest or next(chunks, b"")):
                    raise ValueError("a file in it is cut short")
                file.write(rest[:missing])
                rest = rest[missing:]
    if rest or any(chunks):
        raise ValueError("it goes on past its end")
    return reply


def _text(value: object) -> str:
    if not isinstance(value, (Hinted, Path)):
        raise NotImplementedError(f"an operation cannot send {type(value).__name__}")
    return str(value)
