"""How the API and the console word a hint. One that is missing here reads as on the command line."""

from housebook.engine.hints import Hint

IN_API = {
    Hint.VERIFY: "Run `POST /api/v1/verify`.",
    Hint.VERIFY_TO_SEE_ALL: "Run `POST /api/v1/verify` to see all of the damage.",
    Hint.LIST_CHANGES: "See `GET /api/v1/changes`.",
    Hint.LIST_TOKENS: "See `GET /api/v1/tokens`.",
    Hint.LIST_RULES: "`GET /api/v1/rules/shipped` shows what is shipped.",
    Hint.FIND_ROUND: "Try `GET /api/v1/rounds`.",
    Hint.REPLAY_ROUND: "See `GET /api/v1/rounds/{round}`.",
    Hint.GIVE_CURRENCY: "Give it as `currency`.",
    Hint.KEY_FORM: "as `GET /api/v1/key` gives it",
    Hint.PUBLIC_KEY: "which `GET /api/v1/key` gives",
    Hint.CHECKPOINT_FORM: "Use what `GET /api/v1/checkpoint` gave.",
}
IN_CONSOLE = {
    Hint.VERIFY: "Verify the log, under Evidence.",
    Hint.VERIFY_TO_SEE_ALL: "Verify the log, under Evidence, to see all of the damage.",
    Hint.VERIFY_LISTS_FINDINGS: "Verifying the log lists every finding.",
    Hint.VERIFY_CHECKS_METER: "Verifying the log checks it.",
    Hint.LIST_CHANGES: "",
    Hint.LIST_TOKENS: "",
    Hint.LIST_RULES: "The Rules page shows what is shipped.",
    Hint.PROPOSE_CHANGE: "",
    Hint.FIND_ROUND: "",
    Hint.REPLAY_ROUND: "",
    Hint.REPORT_VOIDS: "The voids report gives the reasons.",
    Hint.ANALYZE_ANTE: "For a closer figure, open the PAR sheet with an Ante of {ante}",
    Hint.UPGRADE_LOG: "An admin must run `housebook upgrade` on it first.",
    Hint.GIVE_CURRENCY: "Give it under Currency.",
    Hint.GIVE_OFFSET: "Choose a time before or after that hour.",
    Hint.GIVE_KEY: "Give the key too, from a copy obtained elsewhere.",
    Hint.GIVE_ANCHORS: "To prove more, verify it with a key and a checkpoint kept elsewhere.",
    Hint.WITHOUT_CHECKPOINT: "Without a checkpoint",
    Hint.KEY_OPTION: "",
    Hint.CHECKPOINT_OPTION: "",
    Hint.FINDING_CODE: "",
    Hint.SEE_JSON: "",
    Hint.KEY_FORM: "as the Evidence page gives it",
    Hint.PUBLIC_KEY: "as the Evidence page gives it",
    Hint.CHECKPOINT_FORM: "Use a checkpoint as it was downloaded.",
}
