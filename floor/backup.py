"""A verified copy of a log. It only reads the log, so it works while the service is running."""

from pathlib import Path

from sqlite_utils import Database

from housebook.audit.controls import snapshots
from housebook.audit.controls.authority import check_role
from housebook.audit.controls.state import refuse
from housebook.audit.log.access import beside, read_file
from housebook.audit.log.files import staged
from housebook.audit.log.reader import read
from housebook.audit.verification.verdict import Verdict
from housebook.audit.verification.verify import Progress, verify
from housebook.engine.errors import Damage, Refusal
from housebook.floor.credentials import Credentials, SignIn
from housebook.floor.keys import PrivateFiles


def backup(
    path: Path, to: Path, key_file: Path | None, sign_in: SignIn, progress: Progress | None = None
) -> Verdict:
    """The copy takes its name only if it verifies, and extends the head that the log had beforehand."""
    if beside(to, "-wal").exists():
        raise Refusal("file_exists", f"{beside(to, '-wal')} is in the way. Use another name.")
    key, head, state = read(path, lambda log: (log.verifier, log.note, snapshots.current(log).state))
    credentials = Credentials(PrivateFiles.of(path, key_file).credentials, key.name)
    check_role(state, sign_in(credentials, state), ("admin",), refuse)
    with staged(to, replace=False) as draft:

        def copy(db: Database) -> None:
            # Copying the file itself would miss whatever is still in its -wal.
            draft.write_bytes(b"")
            db.conn.execute("COMMIT")
            db.conn.execute("VACUUM INTO ?", [str(draft.resolve())])

        read_file(path, copy)
        verdict = verify(draft, key, [head], progress)
        if not verdict.ok:
            first = verdict.findings[0].message
            raise Damage(
                "backup_failed", f"The copy does not verify, so it was not kept. {first} Verify {path}."
            )
    verdict.log = str(to)
    return verdict
