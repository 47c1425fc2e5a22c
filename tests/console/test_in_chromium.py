"""Whole jobs in a real browser. Any error in its console, such as a breach of the content policy, fails."""

import io
import re
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from housebook import games
from housebook.audit.controls.history import History
from housebook.audit.disputes import dispute_file
from housebook.audit.log.notes import Verifier
from housebook.audit.log.reader import read
from housebook.engine.round import Stake
from support.browser import PATIENCE_MS, chromium, press, sign_in
from support.casino import PASSWORD

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def signed_in(browser, served):
    contexts, errors = [], []

    def note(message):
        # A refused form comes back as a 401 or a 422, on purpose, and Chromium logs that too.
        if message.type == "error" and not re.search("status of (401|422)", message.text):
            errors.append(message.text)

    def page_of(user, **options):
        contexts.append(context := browser.new_context(base_url=served.url, **options))
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note)
        context.on("weberror", lambda error: errors.append(error.error))
        page = context.new_page()
        page.goto("/")
        sign_in(page, user)
        return page

    yield page_of
    for context in contexts:
        context.close()
    assert not errors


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
    first.get_by_label("Name", exact=True).fill("salon-stud")
    press(first, "YAML")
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
    follow(second, f"Approve or reject {first.url.partition('?')[0].rpartition('/')[2]}.")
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
    form = auditor.locator("form", has_text="Propose the adjustment")
    form.get_by_label("Seat", exact=True).select_option(label="Seat 1: guest-7")
    form.get_by_label("Amount, in USD").fill("12,50")
    form.get_by_label("Reason").fill("Goodwill")
    press(auditor, "Propose the adjustment")
    expect(auditor.get_by_role("alert")).to_contain_text("is not an amount")
    form.get_by_label("Amount, in USD").fill("12.50")  # the seat and the reason were kept
    press(auditor, "Propose the adjustment")
    auditor.get_by_label("Yes, I have read").check()  # it is more than is owed
    press(auditor, "Propose the adjustment")
    change = auditor.url

    follow(auditor, "Evidence")
    checked = dispute_file.check(file, [Verifier.parse(saved(auditor, "Download the key").decode().strip())])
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


def test_an_edit_outlives_its_sign_in(signed_in):
    page = signed_in("manager1", java_script_enabled=False, viewport={"width": 380, "height": 700})
    page.goto("/editor?tab=yaml")
    page.get_by_label("Rules", exact=True).fill(text := "\nname: größe # <b> & more\nextends: oasis\n")
    page.context.clear_cookies()
    press(page, "Save as a file")
    page.get_by_label("User name").fill("manager1")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    assert saved(page, "Send the form", "button").decode() == text


def test_a_skip_link_leads_past_the_menu(signed_in):
    page = signed_in("manager1", viewport={"width": 380, "height": 700})
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator("main :focus")).to_have_css("outline-style", "solid")


def test_a_holdem_table_is_opened_with_no_yaml(casino, signed_in):
    first = signed_in("manager1")
    follow(first, "Rules")
    follow(first, "Edit a copy of ultimate-texas-holdem")
    first.get_by_label("Blind wager's pay for winning with a flush").fill("2:1")
    first.get_by_label("Greatest Ante").fill("1,000")
    first.get_by_label("Add a shipped side bet").select_option(label="AA bonus")
    press(first, "Add it")
    first.get_by_label("New tables").fill("holdem")
    press(first, "Check the rules")
    expect(first.get_by_role("alert")).to_contain_text("Give them a name of their own")
    first.get_by_label("Name", exact=True).fill("Harbour Hold'em")
    press(first, "Check the rules")
    first.get_by_label("Reason").fill("A new table")
    press(first, "Propose the change")

    second = signed_in("manager2")
    second.goto(first.url)
    press(second, "Approve")
    rules = casino.rules_at("holdem")
    assert (rules.wagers["blind"].win["flush"], rules.ante.max) == ((2, 1), 100_000)
    assert set(games.side_bets(rules)) == {"trips", "aa_bonus"} and rules.name == "Harbour Hold'em"


def test_figures_follow_the_typing_and_are_never_for_older_input(signed_in):
    page = signed_in("manager1")
    page.goto("/editor")
    flush, figures = page.get_by_label("Pay for a flush", exact=True), page.locator("#figures")
    row = page.get_by_role("row").filter(has=flush)
    expect(row).to_contain_text(re.compile(r"1 in 509.*0\.2193%", re.DOTALL))
    held = []
    page.route("**/editor", lambda route: held.append(route))
    with page.expect_request("**/editor"):
        flush.fill("9 to 1")
    for pay in ("8 to 1", "7 to 1", "6 to 1"):
        flush.fill(pay)
        page.wait_for_timeout(450)
    assert len(held) == 1 and "%" not in figures.inner_text() + row.inner_text()
    with page.expect_request("**/editor"):
        held[0].continue_()
    assert "%" not in figures.inner_text()  # the answer for 9 to 1 has come, and was not shown
    page.unroute("**/editor")
    expect(figures).to_contain_text(re.compile(r"5\.2243%\s*5\.0050%"))
    flush.fill("1,500 to 1")
    expect(row).to_contain_text("could mean 1500 or 1.5")
    expect(flush).to_have_attribute("aria-invalid", "true")
    assert "%" not in figures.inner_text()


@pytest.mark.parametrize("scripts", [True, False])
def test_an_edit_in_the_form_outlives_the_end_of_every_sign_in(served, signed_in, scripts):
    page = signed_in("manager1", java_script_enabled=scripts)
    page.goto("/editor")
    page.context.clear_cookies()  # all that a restart does to a browser, since no draft is on the server
    page.get_by_label("Pay for a flush", exact=True).fill("six")
    page.get_by_label("New tables").fill("late")
    press(page, "Update the figures")
    sign_in(page, "manager1")
    press(page, "Send the form")
    expect(page.get_by_label("Pay for a flush", exact=True)).to_have_value("six")
    expect(page.get_by_label("New tables")).to_have_value("late")
    if scripts:
        page.get_by_label("Least Ante").fill("7")
        page.goto("/editor")
        press(page, "Go on with that edit")
        expect(page.get_by_label("Least Ante")).to_have_value("7")
        expect(page.get_by_label("Pay for a flush", exact=True)).to_have_value("six")
