"""`replay` and `verify`: checking a log's file, with the answers that `--json` gives."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from housebook._arguments import FilePath, argument
from housebook.audit.disputes.replay import replay as replay_round
from housebook.audit.log.anchors import checkpoint_from, key_from
from housebook.audit.log.reader import read
from housebook.audit.verification.verify import verify as verify_log
from housebook.present.disputes.replay_reply import story_json
from housebook.present.replies import as_plain


def replay(path: FilePath, round: str) -> dict[str, Any]:
    """One round worked out again, with the keys of `housebook replay --json`."""
    round = argument("round", round, str)
    return read(Path(path), lambda log: as_plain(story_json(replay_round(log, round), log.created)))


def verify(path: FilePath, *, key: str | None = None, checkpoints: Iterable[str] = ()) -> dict[str, Any]:
    """A whole log checked, with the keys of `housebook verify --json`. Anchors are given as their text."""
    notes = [
        checkpoint_from(note) for note in ([checkpoints] if isinstance(checkpoints, str) else checkpoints)
    ]
    return as_plain(verify_log(Path(path), None if key is None else key_from(key), notes))
