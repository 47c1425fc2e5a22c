"""Changing some values of a YAML file, and leaving the rest of its text as it was written."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from housebook.settings.problems import InvalidRules, Keys
from housebook.settings.yaml_nodes import compose, layers, line_of

Data = dict[str, Any]  # mappings, lists and text. A number stays the text that it was written as


def read_data(text: str, file: str = "") -> Data:
    """Raises InvalidRules if the text does not parse."""
    data: Data = _data(_root(text, file))
    return data


def keys_by_line(text: str) -> dict[int, list[Keys]]:
    """The keys that are written on each line, outermost first."""
    found: dict[int, list[Keys]] = {}

    def note(node: Node, keys: Keys) -> None:
        for key, value in node.value if isinstance(node, MappingNode) else ():
            found.setdefault(line_of(key), []).append((*keys, key.value))
            note(value, (*keys, key.value))

    note(_root(text), ())
    return found


def with_data(text: str, wanted: Data) -> str:
    """The text, changed as little as it can be so that it holds `wanted`. No comment is dropped."""
    if read_data(text) == wanted:
        return text
    text = text.removeprefix("\ufeff").removesuffix("\n") + "\n"
    root, source = _root(text), _Source(text)
    if not root.flow_style:
        edited = text
        for start, end, new in sorted(source.splices(root, wanted), key=lambda it: it.start)[::-1]:
            edited = edited[:start] + new + edited[end:]
        with suppress(InvalidRules):
            if read_data(edited) == wanted:
                return edited
    # An anchor ties two values together, so that one cannot change in place without the other.
    return source.comments(0, len(text), "") + _dumped(wanted)


def _root(text: str, file: str = "") -> MappingNode:
    return compose(text.encode("utf-8", "surrogatepass"), file)[0]


def _data(node: Node) -> Any:
    if isinstance(node, MappingNode):
        data: Data = {}
        for key, value in (pair for layer in layers(node) for pair in layer):
            data.setdefault(key.value, _data(value))
        return data
    return [_data(item) for item in node.value] if isinstance(node, SequenceNode) else node.value


def _node(value: Any, one_line: bool) -> Node:
    if isinstance(value, dict):
        pairs = [(_node(key, one_line), _node(inner, one_line)) for key, inner in value.items()]
        return MappingNode("tag:yaml.org,2002:map", pairs, flow_style=one_line)
    if isinstance(value, list):
        one_each = not one_line and any(isinstance(item, dict) for item in value)
        return SequenceNode(
            "tag:yaml.org,2002:seq", [_node(it, True) for it in value], flow_style=not one_each
        )
    return ScalarNode("tag:yaml.org,2002:str", value, style=None if value.isprintable() and value else '"')


def _dumped(value: Any, one_line: bool = False) -> str:
    # The base dumper takes every plain scalar for text, as our reader does, so it quotes no number.
    return str(
        yaml.serialize(_node(value, one_line), Dumper=yaml.BaseDumper, allow_unicode=True, width=100_000)
    )


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


class _Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self._comments: list[tuple[int, str]] = []
        end = 0
        for token in yaml.scan(text, yaml.SafeLoader):  # comments are what lies between tokens
            stop = token.start_mark.index
            if getattr(token, "style", None) in ("|", ">"):  # or after the sign that opens a block of text
                stop = text.index("\n", stop)
            gap = text[end:stop]
            self._comments += [(end + found.start(), found[0]) for found in re.finditer("#.*", gap)]
            end = max(end, token.end_mark.index)

    def comments(self, start: int, end: int, indent: str) -> str:
        return "".join(f"{indent}{comment}\n" for at, comment in self._comments if start <= at < end)

    def splices(self, mapping: MappingNode, wanted: Data) -> Iterator[_Splice]:
        """For a mapping with each key on a line of its own."""
        had, written = _data(mapping), {key.value: (key, value) for key, value in mapping.value}
        indent = " " * mapping.value[0][0].start_mark.column
        place = self._lines(*mapping.value[0])[0]
        for name, value in wanted.items():
            if name in written:
                place = self._lines(*written[name])[1]
                if value != had[name]:
                    yield from self._changed(*written[name], value, indent)
            elif value != had.get(name):
                yield _Splice(place, place, _indented(name, value, indent))
        for name in written.keys() - wanted.keys() - {"<<"}:
            start, end = self._lines(*written[name])
            yield _Splice(start, end, self.comments(start, end, indent))

    def _changed(self, key: Node, node: Node, value: Any, indent: str) -> Iterator[_Splice]:
        is_block = isinstance(node, MappingNode) and not node.flow_style
        is_on_one_line = node.start_mark.line == node.end_mark.line == key.start_mark.line
        is_empty = node.start_mark.index == node.end_mark.index
        is_nested = isinstance(value, dict) and not (isinstance(node, MappingNode) and node.value)
        if is_block and isinstance(value, dict) and value and isinstance(node, MappingNode):
            yield from self.splices(node, value)
        elif is_on_one_line and not is_empty and not is_nested:
            alone = _dumped(value, True) if isinstance(value, dict) else _dumped({"k": value})[3:]
            yield _Splice(node.start_mark.index, node.end_mark.index, alone.rstrip("\n"))
        else:
            start, end = self._lines(key, node)
            yield _Splice(start, end, self.comments(start, end, indent) + _indented(key.value, value, indent))

    def _lines(self, key: Node, node: Node) -> tuple[int, int]:
        """Where the lines of one entry start and end."""
        while not isinstance(node, ScalarNode) and not getattr(node, "flow_style", False):
            node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
        last = max(node.end_mark.index, key.end_mark.index) - 1
        return self.text.rfind("\n", 0, key.start_mark.index) + 1, self.text.index("\n", last) + 1


def _indented(name: str, value: Any, indent: str) -> str:
    return "".join(f"{indent}{line}\n" for line in _dumped({name: value}).splitlines())
