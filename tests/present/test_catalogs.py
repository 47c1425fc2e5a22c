"""A message is any literal text given to `_`, `N_`, `gettext` or `inflected`, in code or a template."""

import ast
from functools import cache
from string import Formatter

import jinja2
import pytest
from babel.messages.pofile import read_po

from housebook.language.words import catalog
from housebook.present.disputes.checker_page import messages_in
from support import source

MARKERS = {"_", "N_", "gettext", "inflected"}
translated = pytest.mark.parametrize("language", ["de", "es", "uk"])


def in_python(text):
    for call in ast.walk(ast.parse(text)):
        named = isinstance(call, ast.Call) and getattr(call.func, "id", getattr(call.func, "attr", ""))
        if named in MARKERS and call.args and isinstance(call.args[0], ast.Constant):
            yield call.args[0].value


def in_template(text):
    parsed = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"]).parse(text)
    for call in parsed.find_all(jinja2.nodes.Call):
        named = getattr(call.node, "name", getattr(call.node, "attr", ""))
        if named in MARKERS and call.args and isinstance(call.args[0], jinja2.nodes.Const):
            yield call.args[0].value


@cache
def used():
    return {
        message
        for folder in source.folders().values()
        for pattern, find in (("*.py", in_python), ("*.html", in_template), ("*.js", messages_in))
        for file in folder.rglob(pattern)
        for message in find(file.read_text(encoding="utf-8"))
    }


def test_messages_are_found_in_code_and_in_templates():
    assert list(in_python("words.gettext('a {x}', x=_('b')); say('c')")) == ["a {x}", "b"]
    assert list(in_template("{{ _('a') }} {{ words.gettext('b') }} {{ other('c') }}")) == ["a", "b"]
    assert messages_in('_("a {x}", { x: N_("b") }); say_("c")') == ["a {x}", "b"]


@translated
def test_the_catalog_lacks_no_message(language):
    assert sorted(message for message in used() if (None, message) not in catalog(language)) == []


@translated
def test_the_catalog_has_no_message_that_is_never_used(language):
    assert sorted({message for _, message in catalog(language)} - used()) == []


@translated
def test_no_two_files_translate_a_message_differently(language):
    for file in (source.folders()["housebook.language"] / "locales" / language).glob("*.po"):
        with file.open("rb") as stream:
            for message in filter(lambda message: message.id, read_po(stream)):
                assert catalog(language).get((message.context, message.id)) == message.string, message.id


def fields(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


@translated
def test_a_translation_keeps_every_value_and_every_rank(language):
    for (_, message), translation in catalog(language).items():
        assert fields(translation) == fields(message), message
        if message.startswith(("two, three", "twos, threes")):
            assert len(set(translation.split(", "))) == 13
