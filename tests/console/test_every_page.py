"""Every page fits a phone, works by keyboard and without JavaScript, and has no serious fault by axe-core."""

import re
from pathlib import Path

import pytest

from housebook.server import console
from housebook.server.console.pages import environment
from support.browser import axe_source, chromium
from support.console_pages import PHONE, busy_casino, tour

HELPERS = """
const all = selector => [...document.querySelectorAll(selector)];
const words = it => it.matches("select, textarea") ? "" : it.textContent.trim().slice(0, 40);
const named = it => `${it.tagName} ${it.name || ""} ${words(it)}`;
const controls = () => all("a, button, input, select, textarea, summary, [role=button], [role=link]")
  .filter(it => it.checkVisibility({visibilityProperty: true}) && !it.disabled);
for (const details of all("details")) details.open = true;
"""
LAYOUT = """
const faults = [];
if (document.documentElement.scrollWidth > innerWidth) faults.push("wider than the window");
if (all("h1").length !== 1) faults.push("not one h1");
for (const it of all("[id]")) if (document.getElementById(it.id) !== it) faults.push(`twice: ${it.id}`);
return faults;
"""
# What a browser can work with no script: a link with an address, and a control that some form sends.
PLAIN_CONTROLS = """
return controls().map(it => [named(it), it.tagName == "A" ? (it.getAttribute("href") ?? "#") != "#"
  : it.tagName == "SUMMARY" || it.readOnly || Boolean(it.form && it.type != "button")]);
"""
WATCH_FOCUS = """
window.reached = new Map();
addEventListener("keyup", () => {
  const it = document.activeElement;
  reached.set(it, reached.get(it) || getComputedStyle(it).outlineStyle != "none");
});
const stops = it => ["date", "time", "datetime-local"].includes(it.type) ? 7 : 1;
return controls().reduce((sum, it) => sum + stops(it), all("[tabindex='0'], .beside").length + 2);
"""
UNREACHED = """
const others = it => it.type == "radio" ? all(`[type=radio][name="${it.name}"]`) : [it];
return controls().filter(it => !others(it).some(one => reached.get(one)))
  .map(it => `${reached.has(it) ? "no sign of focus" : "not reached by Tab"}: ${named(it)}`);
"""
AXE = """
return axe.run({resultTypes: ["violations"], preload: false}).then(found => found.violations
  .filter(it => ["serious", "critical"].includes(it.impact))
  .map(it => `${it.id}: ${it.nodes.slice(0, 3).map(node => node.html.slice(0, 120))}`));
"""


def run(page, script):
    return page.evaluate(f"() => {{{HELPERS}{script}}}")


def faults_with_scripts(page, axe):
    page.evaluate(axe)
    faults = run(page, LAYOUT) + run(page, AXE)
    for _ in range(run(page, WATCH_FOCUS)):
        page.keyboard.press("Tab")
    return faults + run(page, UNREACHED)


def unnumbered(name):
    """Both tours use one service, so what is "check 1" to the first is "check 2" to the second."""
    return re.sub(r"\d+$", "", name)


def faults_without_scripts(page, with_scripts):
    controls = dict(run(page, PLAIN_CONTROLS))
    offered = set(map(unnumbered, controls))
    needy = {name for name, works in controls.items() if not works}
    needy |= {name for name in with_scripts if unnumbered(name) not in offered}
    return run(page, LAYOUT) + [f"needs JavaScript: {name}" for name in sorted(needy)]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.mark.slow
def test_every_page_works_on_a_phone_by_keyboard_and_without_javascript(browser, tmp_path, monkeypatch):
    axe, faults, rendered = axe_source(), {}, set()
    load = environment().get_template
    monkeypatch.setattr(
        environment(), "get_template", lambda name, *more: rendered.add(name) or load(name, *more)
    )
    with busy_casino(tmp_path) as served:
        tours = [
            tour(browser, served, user, viewport=PHONE, java_script_enabled=scripts)
            for user, scripts in (("manager1", True), ("manager2", False))
        ]
        for (name, page), (_, plain) in zip(*tours, strict=True):
            controls = dict(run(page, PLAIN_CONTROLS))
            if found := faults_with_scripts(page, axe) + faults_without_scripts(plain, controls):
                faults[name] = found
                print(name, *found, sep="\n    ")  # in full, and also if the tour stops later
    assert not faults
    templates = Path(console.__file__).with_name("templates").iterdir()
    pages = {file.name for file in templates if '{% extends "frame.html"' in file.read_text()}
    assert pages <= rendered, "the tour in support/console_pages.py must reach these"


def test_each_kind_of_fault_would_be_found(browser):
    page = browser.new_page(viewport=PHONE)
    page.set_content(
        """<html lang=en><title>Faults</title><h1>Faults</h1><p style="width: 500px; color: #ccc">Faint</p>
        <form><input name=bare><button tabindex=-1>Skipped</button>
        <button type=button>Scripted</button></form>
        <a href="/" style="outline: none">Unmarked</a>"""
    )
    found = "\n".join(faults_with_scripts(page, axe_source()) + faults_without_scripts(page, ["A  Added"]))
    for fault in (
        "wider than",
        "color-contrast",
        "label: <input",
        "Tab: BUTTON  Skipped",
        "focus: A  Unmarked",
    ):
        assert fault in found
    assert "JavaScript: BUTTON  Scripted" in found and "JavaScript: A  Added" in found
