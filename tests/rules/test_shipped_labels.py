"""Edited rules do not keep a shipped name or description unnoticed."""

from housebook.rules.loader import as_yaml, copy_as, load, load_text


def warned(text):
    lines = text.splitlines()
    return [lines[warning.line - 1].partition(":")[0] for warning in load_text(text, "a.yaml").warnings]


def test_an_edit_is_warned_of_at_each_label_that_it_kept():
    edited = as_yaml(load("caribbean-stud").rules).replace("seats: 7", "seats: 3")
    assert warned(edited) == ["name", "description"]
    assert warned(edited.replace("seven seats", "three seats")) == ["name"]
    assert warned(copy_as("ours", "caribbean-stud").replace("seats: 7", "seats: 3")) == ["description"]
    assert warned("name: oasis\nextends: showdown-five") == ["name"]


def test_a_true_copy_is_not_warned_of():
    for name in ("caribbean-stud", "oasis", "casino-holdem"):
        for text in (as_yaml(load(name).rules), copy_as("ours", name)):
            assert not {"name", "description"} & set(warned(text))
