"""A YAML file as nodes, within limits. Scalars stay text, since YAML would read `100:1` as 6001."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from housebook.settings.problems import InvalidRules, Problem, quoted
from housebook.settings.yaml_syntax import NOT_CHECKED, syntax_error

MAX_BYTES = 256 * 1024
MAX_CHARACTERS = 4_096  # in one key or value
MAX_DEPTH = 20
MAX_NODES = 5_000  # an alias counts as all that it stands for

_YAML = "tag:yaml.org,2002:"
_PLAIN_TAGS = {_YAML + kind for kind in "str int float bool null timestamp value merge map seq".split()}  # noqa: SIM905
_LINE_END = re.compile(r"\r\n?|\n")
# PyYAML ends a comment at these and an editor does not, so one could hide a rule from its reader.
_HIDDEN_LINE_END = re.compile("[\x85\u2028\u2029]")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class _Unreadable(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.line = line
        self.message = message


class _Limits:
    def __init__(self) -> None:
        self.nodes = 0
        self.characters = 0

    def count(self, depth: int, line: int) -> None:
        self.nodes += 1
        if depth > MAX_DEPTH:
            raise _Unreadable(line, f"values or aliases are nested deeper than the limit of {MAX_DEPTH}")
        if self.nodes > MAX_NODES:
            raise _Unreadable(
                line, f"the file has more than the limit of {MAX_NODES} keys and values, counting aliases"
            )

    def count_text(self, text: str, line: int) -> None:
        self.characters += len(text)
        if len(text) > MAX_CHARACTERS:
            raise _Unreadable(line, f"this text is longer than the limit of {MAX_CHARACTERS} characters")
        if self.characters > MAX_BYTES:
            raise _Unreadable(line, f"aliases make the file larger than the limit of {MAX_BYTES // 1024} KiB")


class _Composer(yaml.SafeLoader):
    """Stops at a limit as soon as it is passed, and not after reading the rest."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self.limits = _Limits()
        self.depth = 0

    def compose_node(self, parent: Node | None, index: Any) -> Any:
        self.depth += 1
        self.limits.count(self.depth, self.line + 1)
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


def compose(content: bytes, file: str) -> tuple[MappingNode, str]:
    """The file's one mapping, and its text."""
    try:
        composer, text = _decode(content)
        root = _parse(composer, text, file)
        if not isinstance(root, MappingNode):
            what = "is empty" if root is None else "is not made of keys and values"
            message = f"the file {what}. A rule file has lines such as `name: vip-room`"
            raise InvalidRules([Problem(file, 1, message)])
        _inspect(root, 1, _Limits())
    except _Unreadable as error:
        raise InvalidRules([Problem(file, error.line, f"{error.message}. {NOT_CHECKED}")]) from None
    return root, text


def line_of(node: Node) -> int:
    return int(node.start_mark.line) + 1


def layers(mapping: MappingNode) -> Iterator[list[tuple[ScalarNode, Node]]]:
    """A mapping's own entries, then those of each mapping merged into it by `<<`. The first to say wins."""
    yield [(key, value) for key, value in mapping.value if key.tag != _YAML + "merge"]
    for merged in _merged(mapping):
        yield from layers(merged)


def _merged(mapping: MappingNode) -> list[MappingNode]:
    merges = [(key, value) for key, value in mapping.value if key.tag == _YAML + "merge"]
    if not merges:
        return []
    key, value = merges[-1]
    if len(merges) > 1:
        raise _Unreadable(line_of(key), "<< is given twice. Merge several mappings with `<<: [*a, *b]`")
    sources = value.value if isinstance(value, SequenceNode) else [value]
    if not all(isinstance(source, MappingNode) for source in sources):
        raise _Unreadable(line_of(key), "<< can only merge a mapping, or a list of mappings")
    return sources


def _line_after(text: str) -> int:
    return len(_LINE_END.findall(text)) + 1


def _decode(content: bytes) -> tuple[_Composer, str]:
    if len(content) > MAX_BYTES:
        raise _Unreadable(1, f"the file is larger than the limit of {MAX_BYTES // 1024} KiB")
    try:
        composer = _Composer(content)
    except yaml.reader.ReaderError as error:
        if error.encoding == "unicode":
            encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8"
            before = content.decode(encoding, "replace")[: error.position]
            cause = f"the control character U+{error.character:04X} is not allowed"
            cause = cause.replace("U+0000", "U+0000 (NUL)")
        else:
            before = content[: error.position].decode(error.encoding, "replace")
            cause = f"the byte 0x{error.character:02X} is not valid in the encoding {error.encoding.upper()}"
        raise _Unreadable(_line_after(before), f"{cause}. Save the file as plain text in UTF-8") from None
    text = content.decode(composer.encoding or "utf-8").removeprefix("\ufeff")
    if found := _HIDDEN_LINE_END.search(text):
        raise _Unreadable(
            _line_after(text[: found.start()]),
            f"U+{ord(found[0]):04X} is a line break that editors do not show. Delete it",
        )
    return composer, text


def _parse(composer: _Composer, text: str, file: str) -> Node | None:
    try:
        root = composer.get_node() if composer.check_node() else None
        if composer.check_node():
            raise _Unreadable(
                composer.peek_event().start_mark.line + 1,  # type: ignore[no-untyped-call]
                "a second YAML document starts here, and a rule file holds one. Remove the `---`",
            )
    except yaml.MarkedYAMLError as error:
        raise syntax_error(error, _LINE_END.split(text.rstrip()), file) from None
    except (ValueError, OverflowError):
        raise _Unreadable(composer.line + 1, "an escape such as \\U, or a number, is out of range") from None
    return root


def _inspect(node: Node, depth: int, limits: _Limits) -> None:
    """Walk through every alias once, so that later walks are known to end."""
    line = line_of(node)
    limits.count(depth, line)
    if node.tag not in _PLAIN_TAGS:
        tag = quoted(node.tag.replace(_YAML, "!!"))
        raise _Unreadable(line, f"the tag {tag} is not allowed. Put text that starts with ! in quotes")
    if isinstance(node, ScalarNode):
        limits.count_text(node.value, line)
        if found := _NOT_TEXT.search(node.value):
            raise _Unreadable(line, f"U+{ord(found[0]):04X}, a NUL or a surrogate, is not allowed in text")
    elif isinstance(node, MappingNode):
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise _Unreadable(line_of(key), "a key must be a word or a number, not a list or a mapping")
            _inspect(key, depth + 1, limits)
            _inspect(value, depth + 1, limits)
        _merged(node)
    else:
        for item in node.value:
            _inspect(item, depth + 1, limits)
