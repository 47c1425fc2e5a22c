"""The evidence pack: one zip that an inspector can check with `sha256sum`, and read without Housebook."""

import json
import re
import textwrap
from collections.abc import Iterator
from hashlib import sha256
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from housebook.audit.log.times import Calendar
from housebook.compliance.evidence import Evidence
from housebook.engine.rules import canonical_json
from housebook.language.text import printable
from housebook.present.compliance import checks as compliance
from housebook.present.compliance.digest import as_file
from housebook.present.compliance.reply import ComplianceReply, compliance_json
from housebook.present.maths import par_sheet
from housebook.present.replies import as_plain
from housebook.present.reports import render
from housebook.reports import NAMES
from housebook.rules.writing import as_yaml

MANIFEST = "SHA256SUMS"

_REPORT_FORMATS = ("html", "csv", "json")
_CONTENTS = f"""\
compliance.html, .json  the result of each check, with its evidence
profile.yaml            the profile that the log was checked against
reports/                for the period: {", ".join(NAMES)}
rules/                  each rules document in force in the period; its SHA-256 is its hash in the log
rule-files/             the same rules as YAML, from which `housebook analyze` works the PAR sheet out again
par-sheets/             the mathematics of each of those that is played against the house
head.checkpoint         the signed head that the result and every report rest on
verifier.pub            the key that the log names for itself
earlier-checks.json     if any check was kept before: each that failed, and what became of it
digest.json             checksums of the code that made this pack
SHA256SUMS              the digest of every other file

To check that no file has changed since the pack was made:

    sha256sum -c SHA256SUMS

The manifest is not signed, so keep a digest of the whole zip elsewhere. To check a copy of the log against
this pack, compare the key with one that you were given earlier, and run the command below.
"""
_VERIFY = "    housebook verify --db LOG --key verifier.pub --checkpoint head.checkpoint"
_OF_A_CHAIN = """\
The key and the head are those of the log named first, which vouches for the earlier ones. Give that log as
LOG, with the others in its folder. An earlier log's key, if that is what you hold, will do for --key.
"""


def evidence_pack(evidence: Evidence, earlier_checks: bytes | None = None) -> bytes:
    made = Calendar(evidence.result.timezone).local(evidence.result.made)
    manifest, packed = "", BytesIO()
    with ZipFile(packed, "w") as archive:

        def add(name: str, content: bytes) -> None:
            member = ZipInfo(name, (made.year, made.month, made.day, made.hour, made.minute, made.second))
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, ZIP_DEFLATED)

        for name, content in _files(evidence, earlier_checks):
            add(name, content)
            manifest += f"{sha256(content).hexdigest()}  {name}\n"
        add(MANIFEST, manifest.encode())
    return packed.getvalue()


def _files(evidence: Evidence, earlier_checks: bytes | None) -> Iterator[tuple[str, bytes]]:
    result, made = evidence.result, evidence.reports
    reply = compliance_json(result)
    yield "README.txt", _readme(reply).encode()
    yield "compliance.html", compliance.page(result).encode()
    yield "compliance.json", f"{json.dumps(as_plain(reply), indent=2)}\n".encode()
    yield "profile.yaml", result.profile.text.encode()
    for report in made:
        for format in _REPORT_FORMATS:
            yield f"reports/{report.name}.{format}", render(report, format)
    for rules_hash, rules in result.rules.items():
        name = f"{re.sub('[^A-Za-z0-9_]+', '-', rules.name).strip('-')[:40] or 'rules'}-{rules_hash[:12]}"
        yield f"rules/{name}.json", canonical_json(rules)
        yield f"rule-files/{name}.yaml", as_yaml(rules).encode()
        if study := evidence.studies.get(rules_hash):
            yield f"par-sheets/{name}.html", par_sheet.page_of(study).encode()
            yield f"par-sheets/{name}.csv", par_sheet.csv_of(study)
    if result.head:
        yield "head.checkpoint", result.head.encode(errors="surrogateescape")
    if result.key:
        yield "verifier.pub", f"{result.key}\n".encode()
    if earlier_checks:
        yield "earlier-checks.json", earlier_checks
    yield "digest.json", as_file(evidence.code)


def _readme(reply: ComplianceReply) -> str:
    notes = [compliance.headline(reply), compliance.SCOPE]
    if not reply["verify"].ok:
        notes.append("The log does not verify. What could not be read of it is missing from this pack.")
    notes += [f"{it['title']}: {it['evidence']}" for it in reply["checks"] if it["status"] == "fail"]
    calendar = Calendar(reply["timezone"])
    signed = (it for check in reply["checks"] for it in check["sign_offs"])
    notes += [f"{it['title']}: {compliance.sign_off_line(it, calendar)}" for it in signed]
    facts = [f"{name + ':':17}{printable(value)}" for name, value in compliance.facts(reply)]
    verify = f"{_OF_A_CHAIN}\n{_VERIFY} --chain\n" if reply["logs"][1:] else f"\n{_VERIFY}\n"
    return "\n\n".join(
        [
            "Evidence pack",
            "\n".join(facts),
            *(textwrap.fill(printable(note), 105) for note in notes),
            _CONTENTS + verify,
        ]
    )
