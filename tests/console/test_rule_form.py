"""The editor's form, as a browser with no JavaScript sends it."""

import re
from html import unescape

from housebook.engine.rules import rules_hash
from housebook.rules.loader import load, load_text
from support.casino import PASSWORD, Casino
from support.service import Served

CHANGED = {"rule.paytable.pays.flush": "6 to 1"}


def value_of(reply, name):
    return unescape(re.search(f'<input[^>]* name="{re.escape(name)}"[^>]* value="([^"]*)"', reply.text)[1])


def send_whole(someone, reply, **typed):
    hidden = re.findall(r'<input type="hidden" name="([^"]*)" value="([^"]*)"', reply.text)
    return someone.post("/editor", {name: unescape(value) for name, value in hidden} | typed)


def test_changed_rules_need_a_name_of_their_own(casino, person):
    manager, made = person("manager1"), casino.floor.state.changes_made
    fields = CHANGED | {"other_tables": "named", "reason": "New"}
    for name in ("caribbean-stud", "Caribbean-Stud", "oasis"):
        refused = manager.send("/editor", "/editor", **fields, **{"rule.name": name}, do="propose")
        assert refused.status_code == 422 and "a name of their own" in refused.text
    assert casino.floor.state.changes_made == made
    checked = manager.send("/editor", "/editor", **fields, **{"rule.name": "named-1"})
    assert manager.send(checked, "/editor", **fields, do="propose").url.path.startswith("/changes/")
    again = manager.send(checked, "/editor", **{"rule.seats": "3"})
    assert again.status_code == 422 and "differ from the rules in this log" in again.text
    assert manager.send("/editor", "/editor", other_tables="as-shipped").status_code == 200


def test_rules_that_a_command_stored_under_a_shipped_name_can_go_to_another_table(casino, person):
    text = "name: showdown-five\nextends: showdown-five\nseats: 3"
    casino.approve_rules("by-command", load_text(text, "x").rules)
    assert person("manager1").send("/editor", "/editor", yaml=text, other_tables="second").status_code == 200


def test_rules_open_as_they_were_proposed_or_else_as_one_file(casino, person, tmp_path):
    (tmp_path / "base.yaml").write_text("name: base\nextends: showdown-five\nseats: 5")
    for parent, is_kept in (("showdown-five", True), ("base.yaml", False)):
        (file := tmp_path / "own.yaml").write_text(text := f"name: own  # minute 7\nextends: {parent}\n")
        loaded = load(str(file))
        casino.floor.office.propose("manager1", loaded.rules, loaded.sources, ["reopened"], "New")
        draft = value_of(person("manager1").get("/editor", start=rules_hash(loaded.rules)), "draft")
        assert (draft == text) == is_kept and load_text(draft, "x").rules == loaded.rules


def test_text_that_the_form_cannot_show_stays_whole_in_its_tab(person):
    manager = person("manager1")
    for text in ("name: x\n  pays: [1,\n# mine", "name: x\nextends: ../ours.yaml # mine", "- a list"):
        reply = manager.send("/editor", "/editor", yaml=text, do="form")
        assert f"\n{text}</textarea>" in reply.text and "The form cannot show this text yet" in reply.text


def test_a_wrong_value_is_marked_at_its_field_and_kept_through_both_tabs(person):
    manager, typed = person("manager1"), {"rule.ante.max": '"><b>lots', "rule.seats": "4"}
    reply = manager.send("/editor", "/editor", **typed)
    marks = re.search(r'id="rule.ante.max:marks".*?</div>', reply.text, re.DOTALL)[0]
    assert reply.status_code == 422 and "is not an amount" in marks and "<b>lots" not in reply.text
    as_yaml = manager.send(reply, "/editor", do="yaml")
    text = unescape(re.search(r'<textarea id="yaml"[^>]*>\n(.*?)</textarea>', as_yaml.text, re.DOTALL)[1])
    back = manager.send(as_yaml, "/editor", yaml=text, do="form")
    assert {name: value_of(back, name) for name in typed} == typed


def test_a_wrong_table_name_is_marked_at_the_tables_along_with_other_problems(person):
    typed = {"rule.seats": "many", "other_tables": "Pit 1"}
    page = person("manager1").send("/editor", "/editor", **typed)
    problems, tables = page.text.split('id="tables"')
    assert 'href="#rule.seats"' in problems and 'href="#tables"' in problems
    assert "is no table name" in tables and value_of(page, "other_tables") == "Pit 1"


def test_an_edit_outlives_a_restart(tmp_path, person):
    with Casino(tmp_path) as casino:
        with Served(casino.floor) as served:
            manager = person("manager1", at=served)
            fields, cookies = manager.hidden("/editor", "/editor") | CHANGED, manager.client.cookies
        casino.reopen()
        with Served(casino.floor) as served:
            manager = person(None, at=served)
            manager.client.cookies = cookies
            ended = manager.post("/editor", fields | {"do": "save"})
            again = send_whole(manager, ended, sign_in_user="manager1", sign_in_password=PASSWORD)
            saved = load_text(send_whole(manager, again).text, "saved").rules
    assert ended.status_code == 401 and saved.paytable.pays["flush"] == (6, 1)
