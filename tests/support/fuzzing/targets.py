"""Every target, by the name that the command line takes."""

from support.fuzzing import (
    disputes,
    followers,
    form,
    logs,
    recording,
    settings,
    side_files,
    spreadsheets,
    typed,
    witnesses,
)

TARGETS = {
    "rules": settings.RULES,
    "profile": settings.PROFILE,
    "cards": typed.CARDS,
    "values": typed.VALUES,
    "entries": logs.ENTRIES,
    "log": logs.LOG,
    "dispute": disputes.DISPUTE,
    "signed_dispute": disputes.SIGNED_DISPUTE,
    "rows": spreadsheets.ROWS_OF_GAMES,
    "workbook": spreadsheets.WORKBOOK,
    "witnesses": witnesses.TARGET,
    "followers": followers.TARGET,
    "side_files": side_files.TARGET,
    "recording": recording.TARGET,
    "form": form.TARGET,
}
