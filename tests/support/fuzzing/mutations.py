"""Changes that keep to an input's structure, to get past its parser."""

import copy
import csv
import io
import json
import re
from collections import defaultdict
from contextlib import suppress
from hashlib import sha256
from random import Random

import yaml

from housebook.audit.log import encoding
from support import sheets
from support.forgery import spelled

NUMBERS = [0, 1, -1, 2, 5, 7, 8, 100, 2**31, 10**14, 2**53 - 1, 2**53, 2**63, -(2**63), 10**30, 10**400]
TEXTS = [
    *("", " ", "none", "JK", "Xx", "0", "1e400", "NaN", "1,250", "-0", "²", "٣", "İ", "ſ", "\n", "\ufeff"),
    *("\ud800", "{0}%s", "../x", "main-0", "x" * 300, "9" * 5000, "100%", "1 to 1000000", "JPY", "KWD"),
    *("99999999999999", "0.000000000001"),
]
TIMES = ["1000-01-01T00:00:00.000Z", "8999-12-31T23:59:59.999Z", "2026-02-30T00:00:00.000Z"]


class Mutator:
    """Changes one place in a tree, mostly to what some seed has in a place of that name."""

    def __init__(self, seed):
        self.random, self.seen = Random(seed), defaultdict(list)

    def places(self, tree, name=""):
        for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
            label = key if isinstance(key, str) else name
            yield tree, key, label
            if isinstance(value, dict | list):
                yield from self.places(value, label)

    def change(self, tree):
        choice, places = self.random.choice, list(self.places(tree))
        for parent, key, label in places:
            if len(self.seen[label]) < 60 and parent[key] not in self.seen[label]:
                self.seen[label].append(copy.deepcopy(parent[key]))
        parent, key, label = choice(places)
        value, other, roll = parent[key], choice(list(self.seen)), self.random.random()
        if roll < 0.12:
            del parent[key]
        elif roll < 0.24 and isinstance(parent, list):
            parent.insert(self.random.randrange(len(parent)), value)
        elif roll < 0.17:
            parent[re.sub(r".$", "7", key)] = parent.pop(key)
        elif roll < 0.24:
            parent[other] = copy.deepcopy(choice(self.seen[other]))
        elif roll < 0.55:
            parent[key] = copy.deepcopy(choice(self.seen[label if roll < 0.5 else other]))
        elif roll < 0.58 or isinstance(value, dict | list):
            parent[key] = copy.copy(choice([None, True, 1.0, [], {}, type(value)()]))
        else:
            parent[key] = choice([*NUMBERS, value + 1]) if isinstance(value, int) else self.text(str(value))
        return tree

    def text(self, text):
        choice, pieces = self.random.choice, re.split(r"(\W)", text)
        if re.fullmatch(r"\d{4}-.*Z", text):
            return choice(TIMES)
        if "\n— " in text and self.random.random() < 0.5:  # one more signature under a head
            return f"{text}{self.text(text.splitlines()[-1])}\n"
        odd = choice([choice(TEXTS + TIMES), str(choice(NUMBERS)), choice(pieces)])
        pieces[self.random.randrange(len(pieces))] = odd
        return choice([odd, "".join(pieces)])

    def words(self, data):
        pieces = re.split(r"(\W)", data.decode(errors="surrogateescape"))
        return _bytes("".join(map(str, self.change(pieces))))

    def yaml(self, data):
        tree = self.change(yaml.load(data, yaml.CBaseLoader))
        return _bytes(json.dumps(tree, ensure_ascii=False, indent=0))

    def json(self, data):
        if self.random.random() < 0.02:  # deeper than a reader can follow, under a key that it skips
            return data.replace(b"{", b'{"deep":' + b"[" * 1500 + b"]" * 1500 + b",", 1)
        return json.dumps(self.change(json.loads(data))).encode()

    def rows(self, data):
        """Lines of words."""
        changed = self.change([line.split(" ") for line in data.decode().split("\n")])
        return _bytes("\n".join(" ".join(map(str, words)) for words in changed))

    def csv(self, data):
        header, *rows = csv.reader(io.StringIO(data.decode()))
        changed = self.change([dict(zip(header, row, strict=False)) for row in rows])
        return sheets.as_csv([header, *([row.get(name, "") for name in header] for row in changed)])

    def xml(self, data):
        found = self.random.choice(list(re.finditer(rb'(?<==")(?!http)[^"]*|(?<=>)[^<\n]+(?=<)', data)))
        kinds = ["d", "b", "e", "s", "n", "str"] if data.endswith(b' t="', 0, found.start()) else []
        new = self.random.choice([*kinds, self.text(found[0].decode())])
        return data[: found.start()] + _bytes(new) + data[found.end() :]

    def log(self, data):
        """Several changes at once, since a run costs so much more than they do."""
        for _ in range(self.random.randint(1, 6)):
            data = self.lines(data)
        return data

    def lines(self, data):
        """Of entries. A change is tried until it is well formed, and changed rules get their new hash."""
        lines = data.split(b"\n")
        at, to = self.random.choices(range(len(lines)), [len(line) + 1 for line in lines], k=2)
        roll = self.random.random()
        if roll < 0.2:
            lines[at : at + 1] = [[], [lines[to]], [lines[at], lines[to]]][int(roll * 15)]
            numbered = (spelled(json.loads(line) | {"seq": seq}) for seq, line in enumerate(lines))
            return b"\n".join(numbered if b'"seq"' in lines[0] and to % 2 else lines)
        old = lines[at]
        for _ in range(8):
            with suppress(UnicodeError):
                lines[at] = spelled(self.change(json.loads(old)))
            if b'"seq"' not in old or (lines[at] != old and encoding.decode_all([lines[at]])):
                break
        rules = [spelled((entry := json.loads(line)).get("document", entry)) for line in (old, lines[at])]
        return b"\n".join(lines).replace(*(sha256(text).hexdigest().encode() for text in rules))


def _bytes(text):
    return text.encode(errors="surrogatepass")


def reshaped(target, mutator, data):
    """None if `data` has lost the structure that the mutation needs."""
    with suppress(
        ValueError, LookupError, TypeError, AttributeError, RecursionError, csv.Error, yaml.YAMLError
    ):
        return target.reshape(mutator, data)
