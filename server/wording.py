"""Messages from the layers below name commands and flags. Here they name what the service has instead."""

import re

# Each is a pattern, and what to say in its place. A test fails when one no longer matches any message.
IN_API = {
    r"`housebook (change|token) list`": r"`GET /api/v1/\1s`",
    r"`housebook rounds find`": "`GET /api/v1/rounds`",
    r"`housebook replay ([^`]+)`": r"`GET /api/v1/rounds/\1`",
    r"`housebook rules list`": "`GET /api/v1/rules/shipped`",
    r"`housebook verify`": "`POST /api/v1/verify`",
    r"`housebook key` prints": "`GET /api/v1/key` gives",
    r"with --currency": "as `currency`",
}
IN_CONSOLE = {
    r" (See|Try) `housebook [^`]*`\.": "",
    r"Run `housebook verify`\.": "Verify the log, under Evidence.",
    r"Run `housebook verify`": "Verify the log, under Evidence,",
    r"`housebook verify`": "Verifying the log",
    r"(?<=\. )`housebook report (\w+)`": r"The \1 report",
    r"`housebook report (\w+)`": r"the \1 report",
    r"`housebook report`": "the reports",
    r"use `housebook table suspend`": "suspend a table from its page",
    r"`housebook rules show`": "the rules on each table's page",
    r"Run `housebook digest`": "Download a digest, under Evidence,",
    r"`housebook rules list` shows": "The Rules page shows",
    r"run `housebook analyze` with --ante": "open the PAR sheet with an Ante of",
    r"Use what `housebook checkpoint` printed": "Use a checkpoint as it was downloaded",
    r"(as|which) `housebook key` prints( it)?": "as the Evidence page gives it",
    r"Give --key and --checkpoint, kept": "To prove more, verify it with a key and a checkpoint kept",
    r"Without --checkpoint": "Without a checkpoint",
    r" \(--(key|checkpoint)\)": "",
    r": see --json": "",
    r"with --currency": "under Currency",
    r"go back\. Write \S+ or \S+\.$": "go back. Choose a time before or after that hour.",
    r"^Th(e|at) request id .*": "This form was sent before, with other values. Look at what that did first.",
}
# A replay quotes reasons and players, which must stay as they were logged, so these start a line.
IN_REPLAY = {
    r"^(The opening meter is taken from the record\.) `housebook verify`": r"\1 Verifying the log",
    r"^(That the key is the casino's\.) Give --key, with": r"\1 Give the key too, from",
}


def reworded(message: str, wording: dict[str, str]) -> str:
    for pattern, instead in wording.items():
        message = re.sub(pattern, instead, message)
    return message
