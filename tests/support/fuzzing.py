"""Fuzz the product's own readers with atheris.

    pip install '.[fuzzing]'
    cd tests && python -m support.fuzzing [TARGET...] [--seconds 60] [--seed 1] [--keep FOLDER]

A target may refuse its input, or make findings. Anything else that it raises is a fault, and the input is
kept. Seeds are the product's own output, and most mutations keep to the structure, to get past the parser.
"""

import argparse
import copy
import csv
import gc
import io
import json
import os
import re
import sys
import tempfile
import time
import traceback
import zipfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from random import Random
from types import FunctionType, SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

import yaml
from click.testing import CliRunner

from housebook.audit.controls import apply
from housebook.audit.controls.state import State
from housebook.audit.disputes import dispute_file
from housebook.audit.disputes.replay import replay, replay_entries
from housebook.audit.disputes.standalone import check_dispute
from housebook.audit.log import anchors, encoding, merkle
from housebook.audit.log.entries import RoundStarted
from housebook.audit.log.notes import Head
from housebook.audit.log.reader import read
from housebook.audit.log.times import Calendar
from housebook.cli.main import main
from housebook.compliance import profile
from housebook.engine import notation
from housebook.engine.errors import Refusal
from housebook.engine.money import Currency
from housebook.engine.ranking import strength
from housebook.engine.rules import Deck, rules_hash
from housebook.floor.keys import Keys
from housebook.games.rounds import faults
from housebook.present.disputes import reconciliation
from housebook.present.disputes.dispute_check import checked_json, checked_lines
from housebook.present.replies import encode_reply
from housebook.present.spreadsheet import csv_bytes
from housebook.reconcile.amounts import read_amount
from housebook.rules import loader
from support import sheets
from support.every_kind import EVERYTHING, every_kind
from support.forgery import documents, sign_as, spelled
from support.rule_files import PAYTABLE

KEYS = Keys("keys/1", "housebook/fuzzing", "11" * 32, "22" * 32)  # fixed, so that a kept input runs again
PARTS = b"\n--part--\n"
NUMBERS = [0, 1, -1, 2, 5, 7, 8, 100, 2**31, 10**14, 2**53 - 1, 2**53, 2**63, -(2**63), 10**30, 10**400]
TEXTS = [
    *("", " ", "none", "JK", "Xx", "0", "1e400", "NaN", "1,250", "-0", "²", "٣", "İ", "ſ", "\n", "\ufeff"),
    *("\ud800", "{0}%s", "../x", "main-0", "x" * 300, "9" * 5000, "100%", "1 to 1000000", "JPY", "KWD"),
    *("99999999999999", "0.000000000001"),
]
TIMES = ["1000-01-01T00:00:00.000Z", "8999-12-31T23:59:59.999Z", "2026-02-30T00:00:00.000Z"]


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: Callable[[], list[bytes]]
    reshape: Callable[["Mutator", bytes], bytes]

    def run(self, data):
        with suppress(Refusal):
            self.check(data)


def sure(work, *args):
    """A step that has no reason to refuse."""
    try:
        return work(*args)
    except Refusal as refusal:
        raise AssertionError(f"{work.__name__} refused: {refusal}") from None


# Targets


def check_rules(data):
    result = loader.validate_text(data.decode(errors="surrogateescape"), "fuzzed.yaml")
    assert result.ok == bool(result.rules or result.paytable)
    assert all(problem.line >= 1 and problem.message for problem in result.problems)
    if rules := result.rules:
        assert not faults(rules)
        assert rules_hash(sure(loader.load_text, loader.as_yaml(rules), "copy").rules) == rules_hash(rules)


def check_profile(data):
    for demand in profile.load_profile(str(_saved("profile.yaml", data))).requirements:
        assert all(0 <= demand.share(key) <= 1 for key, limit in demand.limits.items() if "%" in str(limit))


def check_cards(data):
    for language in notation.LANGUAGES:
        with suppress(Refusal):
            cards = notation.read_hand(data.decode(errors="surrogateescape"), language)
            assert sure(notation.read_hand, notation.write_cards(cards, language), language) == cards
            notation.check_deck(Deck(8, 16, ()), [cards], language)
            assert strength(cards, ("2",)) == strength(cards[::-1], ("2",)) >= strength(cards, ())


def check_values(data):
    """Times, amounts, keys and checkpoints, as people type them."""
    text = data.decode(errors="surrogateescape")
    for calendar in Calendar("Europe/Malta", "06:00"), Calendar("Pacific/Apia"):
        with suppress(Refusal):
            moment = calendar.moment(text, day_end=True)
            assert calendar.day_start(calendar.gaming_day(moment)) <= moment and calendar.shown(moment)
    for currency in Currency("USD", 2), Currency("JPY", 0), Currency("KWD", 3):
        with suppress(Refusal):
            assert sure(currency.units, currency.text(units := read_amount(text, currency))) == units
        with suppress(Refusal):
            units = currency.units(text)
            assert read_amount(text.strip(), currency) == units
    with suppress(Refusal):
        key = anchors.read_key(_saved("key", data))
        assert sure(anchors.key_from, str(key)) == key
    note = anchors.read_checkpoint(_saved("key", data))
    assert sure(anchors.checkpoint_from, note) == note


def check_entries(data):
    """A signed log can hold any well-formed entry, in any order."""
    state, rounds = State(), defaultdict(list)
    for text in data.split(b"\n"):
        try:
            entry = encoding.decode(text)
        except Refusal:
            assert encoding.decode_all([text]) is None
            encoding.is_newer(text)
            continue
        assert sure(encoding.encode, entry) == text and encoding.decode_all([text]) == [entry]
        sure(apply, state, entry, lambda *_: None)
        rounds[getattr(entry, "round", None)].append(entry)
    for started, *later in rounds.values():
        if isinstance(started, RoundStarted) and started.rules in state.rules:
            sure(replay_entries, state.rules[started.rules], started, later)


READERS = [
    *("replay main-1 main-2", "replay cards-1", "replay main-2 --json", "rounds find", "rounds find --json"),
    *("dispute statement main-1 --seat 1 -o {out}", "dispute statement main-2 --seat 2 -o {out}"),
    *("dispute export main-1 -o {out}", "comply --profile {own}", "rules show --table main", "user list"),
    *("change list", "table list", "table history main", "table history cards --json", "token list"),
    *("report changes", "report events", "report voids", "report jackpots -o {out}.xlsx"),
]
CHECKS = (
    "approved_rules",
    "jackpot",
    "open_rounds",
    "voids",
    "shift_restarts",
)  # those that need no analysis


def check_log(data, readers=None):
    """The same entries in a signed file, read by `verify` and by a few of the other commands."""
    log = _saved("log.db", b"")
    sign_as(log, data.decode(errors="replace").encode().split(b"\n"), KEYS)
    checks = {check: {"clause": "Fuzzed", "mark": "own"} for check in CHECKS}
    own = _saved("own.yaml", json.dumps({"name": "own", "checks": checks}).encode())
    for command in ["verify", *(readers or Random(data).sample(READERS, 6))]:
        words = [word.format(out=_folder() / "out", own=own) for word in command.split()] + ["--db", str(log)]
        result = CliRunner().invoke(main, words, env={"HOUSEBOOK_LOG_LEVEL": "debug"}, catch_exceptions=False)
        assert "A fault in Housebook" not in result.stderr, f"{command}: {_unescaped(result.stderr)}"


def _unescaped(logged):
    return logged.replace("\\n", "\n").replace('\\"', '"')


def _both_checkers(content):
    with redirect_stdout(io.StringIO()):
        passed = check_dispute.main([str(_saved("dispute.json", content))]) == 0
    try:
        checked = dispute_file.check(content)
    except Refusal as refusal:
        refusal.message.encode()
        return passed, {refusal.code}
    encode_reply(checked_json(checked)), list(checked_lines(checked))
    assert checked.ok != bool(checked.findings)
    return passed, {finding.code for finding in checked.findings}


def check_dispute_file(data):
    """Nobody signed the changes, so the two checkers agree entirely."""
    passed, codes = _both_checkers(data)
    assert passed == (not codes), f"the standalone checker says {passed}, and ours finds {codes}"


def check_signed_dispute(data):
    """Whatever the house signed, what passes ours passes the script, and the script passes no wrong deal."""
    passed, codes = _both_checkers(signed(*data.split(b"\n")))
    wrong = codes & {"not_signed", "bad_signature", "rules_mismatch", "seed_mismatch", "card_mismatch"}
    assert not wrong if passed else codes, f"the standalone checker says {passed}, and ours finds {codes}"


def signed(rules, *texts):
    seqs = [seq if (seq := encoding.loosely(text).get("seq")) in range(256) else 0 for text in texts]
    placed = dict(zip(map(int, seqs), texts, strict=True))
    leaves = [merkle.leaf_hash(placed.get(seq, b"")) for seq in range(max(placed, default=0) + 1)]
    tree = merkle.Frontier()
    nodes = {(level, index): node for level, index, node in tree.extend(leaves, 0)}
    proofs = [merkle.inclusion_proof(int(seq), tree.size, lambda *at: nodes[at]) for seq in seqs]
    file = {
        "format": dispute_file.FORMAT,
        "version": dispute_file.VERSION,
        "round": encoding.loosely(texts[-1] if texts else b"").get("round"),
        "head": KEYS.signer().sign(str(Head(KEYS.origin, tree.size, tree.root()))),
        "rules": rules.decode(errors="replace"),
        "entries": [
            {"entry": text.decode(errors="replace"), "proof": [node.hex() for node in proof]}
            for text, proof in zip(texts, proofs, strict=True)
        ],
    }
    return json.dumps(file).encode()


def check_rows(data):
    report = sheets.checked(data, _everything())
    assert report.checked <= report.rows and report.rounds <= report.rows
    assert report.recorded - report.expected == report.overpaid - report.underpaid
    assert not report.ok or report.checked == report.rows > 0
    assert all(finding.message for finding in report.findings)
    reply = reconciliation.report_json(report, {})
    encode_reply(reply), csv_bytes(reconciliation.csv_rows(reply))
    list(reconciliation.finding_lines(reply)), list(reconciliation.summary_lines(reply))


def check_workbook(data):
    """The input is a workbook's parts, unpacked, since a changed byte of a zip file only spoils its CRC."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as book:
        for name, content in zip(_workbook(), data.split(PARTS), strict=False):
            book.writestr(name, content)
    check_rows(file.getvalue())


# Seeds


@cache
def _scratch():
    return tempfile.TemporaryDirectory(prefix="housebook-fuzzing-")


def _folder():
    return Path(_scratch().name)


def _saved(name, content):
    (_folder() / name).write_bytes(content)
    return _folder() / name


@cache
def _everything():
    return loader.load_text(EVERYTHING, "everything.yaml").rules


@cache
def _logs():
    with patch("housebook.floor.shifts.secrets", SimpleNamespace(token_bytes=Random(1).randbytes)):
        chain, test_log = every_kind(_folder())
    return [*chain, test_log]


def _entries(log):
    first, *rest = documents(log)
    return [first | {"origin": KEYS.origin, "verifier_key": str(KEYS.signer().verifier)}, *rest]


def entry_texts():
    return [spelled(entry) for log in _logs() for entry in _entries(log)]


def log_seeds():
    def is_repetition(entry):
        return entry["kind"] == "round.started" and entry["round"] == "main-5"

    logs = [_entries(log) for log in _logs()]
    ends = [next((entry["seq"] for entry in log if is_repetition(entry)), None) for log in logs]
    return [b"\n".join(map(spelled, log[:end])) for log, end in zip(logs, ends, strict=True)]


@cache
def dispute_seeds():
    rounds = ("main-1", "main-2", "main-3", "cards-1")
    return read(_logs()[0], lambda log: [dispute_file.export(log, replay(log, name)) for name in rounds])


def signed_dispute_seeds():
    first = spelled(_entries(_logs()[0])[0]).decode()
    files = map(json.loads, dispute_seeds())
    return ["\n".join([f["rules"], first, *(e["entry"] for e in f["entries"][1:])]).encode() for f in files]


def rule_seeds():
    loaded = [loader.load(name) for name in loader.shipped_variants()]
    texts = [EVERYTHING, PAYTABLE, loader.as_yaml(_everything()), *(each.sources[0][1] for each in loaded)]
    return [text.encode() for text in (*texts, loader.as_yaml(loader.load("showdown-seven").rules))]


def profile_seeds():
    return [profile.shipped_profile(name).text.encode() for name in profile.shipped_profiles()]


def card_seeds():
    hands = [("As", "Td", "JK", "2c", "5h"), ("Kh", "Kd", "9s", "9c", "7d", "Qh", "Jc")]
    written = [notation.write_cards(hand, language) for hand in hands for language in ("en", "de", "es")]
    return [text.encode() for text in (*written, "ace of spades, 10♥ ♦K and two of clubs 3c")]


def value_seeds():
    times = ["2026-10-25 02:30", "2026-03-01T22:05:09.120Z", "2026-03-01 23:05:09 CET", "2011/12/30", "today"]
    notes = [str(KEYS.signer().verifier), KEYS.signer().sign(str(Head(KEYS.origin, 7, bytes(32))))]
    return [text.encode() for text in (*times, *notes, "1250.50", "($1,250.50)", "1.250,50 USD", "1.5E+3")]


MORE_COLUMNS = ["time", "table", "seat", "after_exchange", "exchanged", "five_plus_one", "jackpot", "meter"]
EXCHANGE = [sheets.TWO_PAIR, sheets.THREES, "exchange, bet"]
ROWS = [
    [*sheets.HEADER, *MORE_COLUMNS],
    *([*row, "13/02/2026 22:05", "main", "1"] for row in sheets.ROWS),
    ["R5", 10, *EXCHANGE, 9.5, 46000.5, "vip", 1, "Js Jh 4d 4c 4s", 1, 1, 1, 10**5],
    ["R5", 10, "As Ks Qs Ts 8s", "", "fold", -10, "2026-03-01", "vip", 2, "", "", 2, 1, 10**5],
    ["Total", "", "", "", "", "=SUM(F2:F7)"],
]


def row_seeds():
    return [sheets.as_csv(ROWS), sheets.as_csv([["March"], *ROWS], ";"), sheets.as_csv(ROWS, "\t", "utf-16")]


@cache
def _workbook():
    def dress(book):
        book["March"]["G6"].number_format, book["March"]["B6"].number_format = "d/m/yy", "[$$-409]0.00"

    with zipfile.ZipFile(io.BytesIO(sheets.as_xlsx(dress, March=ROWS))) as book:
        return {name: book.read(name) for name in book.namelist() if "theme" not in name}


# Mutations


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
        return json.dumps(self.change(json.loads(data))).encode()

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


TARGETS = {
    "rules": Target(check_rules, rule_seeds, Mutator.yaml),
    "cards": Target(check_cards, card_seeds, Mutator.words),
    "dispute": Target(check_dispute_file, dispute_seeds, Mutator.json),
    "signed_dispute": Target(check_signed_dispute, signed_dispute_seeds, Mutator.lines),
    "entries": Target(check_entries, log_seeds, Mutator.lines),
    "log": Target(check_log, log_seeds, Mutator.log),
    "rows": Target(check_rows, row_seeds, Mutator.csv),
    "workbook": Target(check_workbook, lambda: [PARTS.join(_workbook().values())], Mutator.xml),
    "profile": Target(check_profile, profile_seeds, Mutator.yaml),
    "values": Target(check_values, value_seeds, Mutator.words),
}


def reshaped(target, mutator, data):
    """None if `data` has lost the structure that the mutation needs."""
    with suppress(
        ValueError, LookupError, TypeError, AttributeError, RecursionError, csv.Error, yaml.YAMLError
    ):
        return target.reshape(mutator, data)


def fuzz(name, seconds, seed, keep):
    """Goes on past a fault, keeping one input for each place that raises. It ends the process."""
    import atheris

    target, mutator, corpus = TARGETS[name], Mutator(seed), Path(tempfile.mkdtemp(dir=_folder()))
    for number, data in enumerate(target.seeds()):
        (corpus / str(number)).write_bytes(data)
        target.run(data)
    for function in [each for each in gc.get_objects() if type(each) is FunctionType]:
        if str(function.__module__).startswith("housebook."):
            atheris.instrument_func(function)
    runs, found, end = 0, set(), time.process_time() + seconds

    def mutate(data, most, _):
        changed = reshaped(target, mutator, data) if mutator.random.random() < 0.8 else None
        return changed[:most] if changed else atheris.Mutate(data, most)

    def run(data):
        nonlocal runs
        runs += 1
        try:
            target.run(data)
        except Exception as error:
            told = traceback.format_exc()
            place = (type(error), *re.findall(r'\.py", line \d+, in \w+', told)[-2:])
            if place not in found:
                found.add(place)
                keep.mkdir(parents=True, exist_ok=True)
                (kept := keep / f"{name}-{sha256(data).hexdigest()[:8]}").write_bytes(data)
                print(f"{kept}: {told[-1500:]}".encode(errors="replace").decode(), flush=True)
        if time.process_time() > end:
            print(f"{name}: {runs:,} runs in {seconds} s of CPU, {len(found)} faults", flush=True)
            os._exit(bool(found))

    flags = [f"-seed={seed}", "-max_len=65536", "-len_control=0", "-verbosity=0", f"-artifact_prefix={keep}-"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], run, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=60, help="of CPU, for each target")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, default=Path(tempfile.gettempdir(), "housebook-faults"))
    options, statuses = parser.parse_args(), []
    _folder()  # made here, so that it is removed here
    for name in options.targets or TARGETS:
        TARGETS[name].seeds()
        if not (child := os.fork()):  # libFuzzer runs once in a process
            try:
                fuzz(name, options.seconds, options.seed, options.keep)
            finally:  # a seed failed; an ordinary exit would remove the folder that later targets need
                traceback.print_exc()
                os._exit(1)
        statuses.append(os.waitpid(child, 0)[1])
    sys.exit(any(statuses))
