"""Decoding holds an entry to every pattern that its schema gives it, although msgspec checks only some."""

import json
import re

import msgspec
import pytest
from jsonschema import Draft202012Validator

from housebook.audit.log import encoding
from housebook.audit.log.entries import KINDS, AnyEntry
from housebook.engine.errors import Refusal
from support.every_kind import every_kind
from support.forgery import documents, spelled


def texts_in(value, path=()):
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        place = (*path, key if re.fullmatch("[a-z_]+", str(key)) else "*")
        if isinstance(part, str):
            yield place, value, key
        elif isinstance(part, dict | list):
            yield from texts_in(part, place)


@pytest.fixture(scope="module")
def misspelled(tmp_path_factory):
    """Each place of each kind that holds text, with that text spoiled in four ways."""
    chain, _ = every_kind(tmp_path_factory.mktemp("kinds"), more_rounds=3)
    found = {}
    for entry in (entry for log in chain for entry in documents(log)):
        for place, parent, key in texts_in(entry):
            if (entry["kind"], place) not in found:
                text, spoiled = parent[key], found.setdefault((entry["kind"], place), [])
                for other in ("", f"{text}\n", f"{text}\n{text}", f" {text[1:]}"):
                    parent[key] = other
                    spoiled.append(spelled(entry))
                parent[key] = text
    return found


def wrongly_taken(misspelled):
    definitions = msgspec.json.schema(AnyEntry)["$defs"]
    by_tag = {
        tag: Draft202012Validator({"$ref": f"#/$defs/{kind.__name__}", "$defs": definitions})
        for kind, tag in KINDS.items()
    }
    for (kind, place), texts in misspelled.items():
        for text in texts:
            try:
                entry = encoding.decode(text)
            except Refusal:
                assert encoding.decode_all([text]) is None, place
                continue
            assert encoding.decode_all([text]) == [entry], place
            if not by_tag[kind].is_valid(json.loads(text)):
                yield kind, *place


def test_no_text_is_taken_that_breaks_its_pattern(misspelled):
    assert len(misspelled) > 300 and list(wrongly_taken(misspelled)) == []


def test_one_that_went_unchecked_would_be_noticed(misspelled, monkeypatch):
    monkeypatch.setattr(encoding, "check_patterns", lambda entries: None)
    of_starts = {key: texts for key, texts in misspelled.items() if key[0] == "round.started"}
    places = {"/".join(place) for _, *place in wrongly_taken(of_starts)}
    assert places == {"time", "round", "commitment", "request/digest", "by_hand/dealt_at"}
