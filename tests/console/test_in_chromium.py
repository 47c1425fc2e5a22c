"""Whole jobs in a real browser. Any error in its console, such as a breach of the content policy, fails."""

import io
import os
import re
import shutil
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

from housebook.audit.controls.history import History
from housebook.audit.disputes import dispute_file
from housebook.audit.log.notes import Verifier
from housebook.audit.log.reader import read
from housebook.engine.round import Stake
from support.casino import PASSWORD

OFFLINE = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"
PATIENCE_MS = 120_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    names = [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    with sync_playwright() as playwright:
        names.append(playwright.chromium.executable_path)
        path = next(filter(None, map(shutil.which, filter(None, names))), None)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                "No Chromium is named by CHROMIUM, on the PATH, or installed by Playwright."
            )
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *OFFLINE.split()])
        yield browser
        browser.close()


@pytest.fixture
def signed_in(browser, served):
    contexts, errors = [], []

    def note(message):
        # A refused form comes back as a 401 or a 422, on purpose, and Chromium logs that too.
        if message.type == "error" and not re.search("status of (401|422)", message.text):
            errors.append(message.text)

    def sign_in(user, **options):
        contexts.append(context := browser.new_context(base_url=served.url, **options))
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note)
        context.on("weberror", lambda error: errors.append(error.error))
        page = context.new_page()
        page.goto("/")
        page.get_by_label("User name").fill(user)
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        return page

    yield sign_in
    for context in contexts:
        context.close()
    assert not errors


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


def follow(page, name):
    press(page, name, "link")


def saved(page, name, role="link"):
    with page.expect_download() as download:
        page.get_by_role(role, name=name, exact=True).click()
    return download.value.path().read_bytes()


def test_two_managers_change_a_paytable(casino, signed_in):
    casino.approve_rules("salon")
    first = signed_in("manager1")
    follow(first, "salon")
    follow(first, "Change the rules")
    editor = first.get_by_label("Rules", exact=True)
    editor.fill(editor.input_value().replace(" flush: 5 to 1", " flush: six"))
    press(first, "Check the rules")
    expect(first.get_by_role("alert")).to_contain_text("flush: six")
    first.get_by_role("alert").get_by_role("link").click()  # selects the line, to type over it
    first.keyboard.type("    flush: 6 to 1")
    press(first, "Check the rules")
    expect(first.get_by_text("The pay for a flush changes from 5-to-1 to 6-to-1.")).to_be_visible()
    first.get_by_label("Reason").fill("Board decision 12")
    press(first, "Propose the change")
    expect(first.get_by_role("button", name="Approve")).to_have_count(0)
    assert casino.rules_at("salon").paytable.pays["flush"] == (5, 1)

    second = signed_in("manager2")
    follow(second, first.url.partition("?")[0].rpartition("/")[2])
    expect(second.get_by_role("row", name="least Ante")).to_contain_text(
        re.compile(r"5\.2243%[^%]*5\.00\d\d%")
    )
    press(second, "Approve")
    expect(second.get_by_role("heading", level=1)).to_contain_text("Applied")
    assert casino.rules_at("salon").paytable.pays["flush"] == (6, 1)
    follow(second, "salon")
    expect(second.get_by_role("row", name="Flush 6 to 1")).to_be_visible()


def test_a_dispute_is_settled_with_no_javascript(casino, signed_in):
    casino.approve_rules("corner")
    stakes = [Stake("guest-7", 1000), Stake("guest-8", 500)]
    view = casino.play(1, "corner", stakes=stakes, player="always-bet")
    auditor = signed_in("auditor", java_script_enabled=False)
    follow(auditor, "Rounds")
    auditor.get_by_label("Player's reference").fill("Guest-7")
    auditor.get_by_label("From date").fill("2026-03-01")
    press(auditor, "Search")
    follow(auditor, "“guest-7”")
    follow(auditor, view.round)
    expect(auditor.get_by_role("heading", level=1)).to_contain_text("Verified")
    face_down = auditor.get_by_role("img", name="face-down card")
    expect(auditor.get_by_role("img", name=re.compile(" of "))).to_have_count(15)
    follow(auditor, "Restart")
    expect(face_down).to_have_count(4)
    follow(auditor, "Next")
    expect(auditor.locator("[aria-current=step]")).to_contain_text("Seat 1 bets.")

    follow(auditor, "Deutsch")
    expect(auditor.locator("html[lang=de]")).to_contain_text("guest-7")
    expect(auditor.locator("body")).not_to_contain_text("guest-8")
    auditor.go_back()
    file = saved(auditor, "Download the dispute file")
    auditor.get_by_text("Propose an adjustment").click()
    auditor.get_by_label("Seat", exact=True).select_option(label="Seat 1: guest-7")
    auditor.get_by_label("Amount, in USD").fill("12,50")
    auditor.get_by_label("Reason").fill("Goodwill")
    press(auditor, "Propose the adjustment")
    expect(auditor.get_by_role("alert")).to_contain_text("is not an amount")
    auditor.get_by_label("Amount, in USD").fill("12.50")  # the seat and the reason were kept
    press(auditor, "Propose the adjustment")
    auditor.get_by_label("Yes, I have read").check()  # it is more than is owed
    press(auditor, "Propose the adjustment")
    change = auditor.url

    follow(auditor, "Evidence")
    checked = dispute_file.check(file, Verifier.parse(saved(auditor, "Download the key").decode().strip()))
    assert (checked.ok, checked.anchored, checked.round) == (True, True, view.round)

    manager = signed_in("manager1", java_script_enabled=False)
    manager.goto(change)
    manager.get_by_label("Yes, I have read").check()
    press(manager, "Approve")
    follow(manager, view.round)
    expect(manager.get_by_text("Approved adjustments of 12.50 USD")).to_be_visible()
    (record,) = read(casino.path, lambda log: History(log).adjustments(view.round))
    assert (record.status, record.proposal.seat, record.proposal.amount) == ("approved", 1, 1250)


def test_a_months_compliance_check_is_run_and_a_report_downloaded(signed_in):
    page = signed_in("auditor")
    follow(page, "Compliance")
    if (another := page.get_by_text("Run another check")).count():
        another.click()
    page.get_by_label("Jurisdiction").select_option(label="Malta")
    page.get_by_role("link", name="This month").click()
    press(page, "Run the check")
    expect(page.get_by_text("from 2026-03-01 06:00:00 CET until 2026-03-02 06:00:00 CET")).to_be_visible()
    expect(page.locator("#integrity")).to_contain_text("Pass")
    plot = page.get_by_role("img", name="Actual and expected return").first
    plot.scroll_into_view_if_needed()
    assert plot.evaluate("image => image.decode().then(() => image.naturalWidth)") > 500
    pack = zipfile.ZipFile(io.BytesIO(saved(page, "Download the evidence pack")))
    assert any(name.endswith("verifier.pub") for name in pack.namelist())
    follow(page, "Page to print")
    expect(page).to_have_title(re.compile("Malta"))

    page.goto("/reports")
    page.get_by_label("Table", exact=True).select_option("main")
    book = openpyxl.load_workbook(io.BytesIO(saved(page, "Excel", "button")))
    assert any("main" in row and 1000 in row for sheet in book for row in sheet.iter_rows(values_only=True))


# What is wrong with a page: a control with no name, an id used twice, faint text, or sideways scrolling.
FAULTS = """() => {
  const faults = [], all = selector => [...document.querySelectorAll(selector)];
  for (const details of all("details")) details.open = true;
  for (const box of all("input:not([type=hidden], [hidden]), select, textarea"))
    if (!box.labels.length) faults.push(`no label: ${box.name}`);
  for (const it of all("[id]")) if (document.getElementById(it.id) !== it) faults.push(`twice: ${it.id}`);
  if (all("h1").length !== 1) faults.push("not one h1");
  if (document.documentElement.scrollWidth > innerWidth) faults.push("wider than the window");
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(part => part / 255)
    .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, place) => sum + part * [0.2126, 0.7152, 0.0722][place], 0.05);
  for (const it of all("body *:not(svg *, option)")) {
    if (![...it.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim())) continue;
    let under = it;
    while (getComputedStyle(under).backgroundColor === "rgba(0, 0, 0, 0)") under = under.parentElement;
    const ratio = light(getComputedStyle(it).color) / light(getComputedStyle(under).backgroundColor);
    if (Math.max(ratio, 1 / ratio) < 4.5) faults.push(`faint: ${it.textContent}`);
  }
  return faults;
}"""


def test_an_edit_outlives_its_sign_in(signed_in):
    page = signed_in("manager1", java_script_enabled=False, viewport={"width": 380, "height": 700})
    page.goto("/editor")
    page.get_by_label("Rules", exact=True).fill(text := "\nname: größe # <b> & more\nextends: oasis\n")
    page.context.clear_cookies()
    press(page, "Save as a file")
    page.get_by_label("User name").fill("manager1")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    assert saved(page, "Send the form", "button").decode() == text


def test_pages_fit_a_phone_have_labels_and_contrast_and_work_by_keyboard(signed_in):
    page = signed_in("manager1", viewport={"width": 380, "height": 700})
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_text("Open a new table")
    expect(page.locator(":focus")).to_have_css("outline-style", "solid")
    paths = "/ /tables/main /editor /changes/C1 /rounds /rounds/main-1 /reconcile /compliance /evidence"
    for path in paths.split():
        page.goto(path)
        assert page.evaluate(FAULTS) == [], path
