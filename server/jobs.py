"""What runs in a worker's process. Imports are inside each job, so the service itself stays small."""

from pathlib import Path

from housebook.audit.verification.verdict import Verdict


def verify(path: Path, key: str | None, checkpoints: tuple[str, ...]) -> Verdict:
    from housebook.audit.notes import Head, Verifier, split_note
    from housebook.audit.verification.verify import verify

    notes = ["\n".join(line.strip() for line in note.strip().splitlines()) + "\n" for note in checkpoints]
    for note in notes:
        Head.parse(split_note(note)[0])
    return verify(path, None if key is None else Verifier.parse(key.strip()), notes)
