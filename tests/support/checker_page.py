"""The checker's page in Chromium, at a phone's size and offline."""

import json
from base64 import b64encode

from housebook.audit.disputes import dispute_file
from housebook.engine.errors import Refusal

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}

_CHECK_ALL = """async (files) => {
    const reports = [];
    for (const file of JSON.parse(files)) {
        const bytes = Uint8Array.from(atob(file), (letter) => letter.charCodeAt(0));
        const report = await checkDisputeFile(bytes, SETTINGS.trust);
        for (language of Object.keys(SETTINGS.languages).slice(reports.length % 4).slice(0, 1)) {
            const text = element("div", showReport(report)).textContent;
            const slips = text.match(/undefined|NaN|\\[object|(?<!\\\\u)\\{\\w+\\}/g) ?? [];
            const slip = slips.find((it) => !atob(file).includes(it)); // a report may quote the file
            if (slip) throw new Error(`The report says ${slip} in: ${text}`);
        }
        const codes = [...report.findings, report.obstacle].filter(Boolean).map(({ code }) => code);
        if (codes.includes("page_fault")) throw new Error(report.obstacle.detail);
        reports.push([report.verdict, codes]);
    }
    language = "en";
    return JSON.stringify(reports);
}"""


def as_bytes(file):
    return file if isinstance(file, bytes) else json.dumps(file).encode()


def verdicts(page, files):
    """The verdict on each file, with its codes. Each report is also put into words, in some language."""
    sent = json.dumps([b64encode(as_bytes(file)).decode() for file in files])
    return [(verdict, set(codes)) for verdict, codes in json.loads(page.evaluate(_CHECK_ALL, sent))]


def our_verdict(file):
    """That of `dispute check`, in the page's terms."""
    try:
        checked = dispute_file.check(as_bytes(file))
    except Refusal as refusal:
        return "cannot", {refusal.code}
    return "passed" if checked.ok else "failed", {finding.code for finding in checked.findings}


def assert_forgeries_judged_alike(page, forged):
    """`forged` has files by what was changed in each."""
    files = list(forged.values())
    theirs = [one for at in range(0, len(files), 500) for one in verdicts(page, files[at : at + 500])]
    both = list(zip(forged, map(our_verdict, files), theirs, strict=True))
    differing = [it for it in both if (it[1][0] == "passed") != (it[2][0] == "passed")]
    assert not differing, "\n".join(map(str, differing[:30]))
    # A wrong result is a failure on both, and never just something that cannot be checked.
    wrong = [it for it in both if it[1][1] and all(code.endswith("_mismatch") for code in it[1][1])]
    assert not (unsure := [it for it in wrong if it[2][0] != "failed"]), unsure[:30]
    assert len(wrong) > len(both) / 20
    assert any(ours == "passed" for _, (ours, _), _ in both)


def choose(page, file, name="main-1.json"):
    """As a player does. Returns the verdict, and the report's text."""
    page.set_input_files("#file", {"name": name, "mimeType": "application/json", "buffer": as_bytes(file)})
    return page.get_attribute(".verdict", "data-verdict"), page.inner_text("#report").replace("\xa0", " ")


def steps(page):
    pairs = page.eval_on_selector_all(".steps li", "all => all.map((it) => [it.dataset.step, it.className])")
    return dict(pairs)
