"""Every kind of entry that a log can hold. What a release stored must go on decoding to the same bytes.

To record something new, add a kind, or a field with a default, which old entries simply leave out.
`versions.py` then gives the entries that use it a higher `v`. The modules are by subject, and other code
imports their names from here.
"""

# ruff: noqa: F403, F405

from typing import get_args

from housebook.audit.log.entries.base import *
from housebook.audit.log.entries.complaints import *
from housebook.audit.log.entries.lifecycle import *
from housebook.audit.log.entries.proposals import *
from housebook.audit.log.entries.rounds import *
from housebook.audit.log.entries.tables import *
from housebook.audit.log.entries.users import *

AnyEntry = PlayEntry | TableEntry | ProposalEntry | ComplaintEntry | UserEntry | LogEntry

KINDS: dict[type[Entry], str] = {kind: str(kind.__struct_config__.tag) for kind in get_args(AnyEntry)}
