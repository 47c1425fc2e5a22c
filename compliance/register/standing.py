"""What the records add up to. A later, weaker check never hides a failure."""

from housebook.audit.log.times import Period
from housebook.compliance.profile import Profile
from housebook.compliance.register.records import (
    Acknowledged,
    AnyRecord,
    ComplianceCheck,
    SignedOff,
    Verification,
)
from housebook.compliance.result import SignOff


class Standing:
    """What readers walk is replaced or appended to, so another thread may add a record meanwhile."""

    def __init__(self) -> None:
        self.records: dict[int, AnyRecord] = {}
        self.checks: list[Verification] = []  # of both kinds, the oldest first
        self.latest: dict[str, ComplianceCheck] = {}  # by the profile's label, the most recent last
        # Each stands until a check of as much passes, or a manager acknowledges it. The newest is first.
        self.failed_verifications: list[Verification] = []
        self.failed_checks: list[ComplianceCheck] = []
        self.sign_offs: list[SignedOff] = []
        self.acknowledgements: dict[int, Acknowledged] = {}  # by the check
        self.acknowledged_damage: set[str] = set()
        self.requests: dict[str, SignedOff | Acknowledged] = {}

    def add(self, record: AnyRecord) -> None:
        self.records[record.id] = record
        if isinstance(record, Verification):
            self._add_verification(record)
        elif record.request_id:
            self.requests[record.request_id] = record
        if isinstance(record, ComplianceCheck):
            self._add_compliance_check(record)
        elif isinstance(record, SignedOff):
            self.sign_offs.append(record)
        elif isinstance(record, Acknowledged):
            self._add_acknowledgement(record)

    def _add_verification(self, run: Verification) -> None:
        self.checks.append(run)
        failed = self.failed_verifications
        if run.verified:
            self.failed_verifications = [it for it in failed if not run.verifies_as_much_as(it)]
        else:
            others = [
                it for it in failed if not (run.verifies_as_much_as(it) and it.is_held_to_as_much_as(run))
            ]
            self.failed_verifications = [run, *others]

    def _add_compliance_check(self, run: ComplianceCheck) -> None:
        label, failed = run.profile.label, self.failed_checks
        self.latest = {key: it for key, it in self.latest.items() if key != label} | {label: run}
        if run.ok:
            # A shorter backup may lack the very rounds that failed.
            self.failed_checks = [
                it for it in failed if not (run.checks_as_much_as(it) and run.reads_as_far_as(it.logs))
            ]
        else:
            others = [it for it in failed if not (run.checks_as_much_as(it) and it.checks_as_much_as(run))]
            self.failed_checks = [run, *others]

    def _add_acknowledgement(self, record: Acknowledged) -> None:
        self.acknowledged_damage |= set(record.damage)
        if record.check is not None:
            self.acknowledgements[record.check] = record
            self.failed_verifications = [it for it in self.failed_verifications if it.id != record.check]
            self.failed_checks = [it for it in self.failed_checks if it.id != record.check]

    def stands(self, id: int) -> bool:
        return any(it.id == id for it in (*self.failed_verifications, *self.failed_checks))

    @property
    def verification(self) -> Verification | None:
        """The one to show: a failure that still stands, or else the latest."""
        return next(iter(self.failed_verifications or self.checks[-1:]), None)

    def passes(self, label: str) -> bool:
        """Whether a profile's latest check passed, and nothing that stands says otherwise."""
        failed = any(it.profile.label == label for it in self.failed_checks)
        return self.latest[label].ok and not failed and not self.failed_verifications

    def signed_for(self, profile: Profile, period: Period) -> list[SignOff]:
        """The sign-offs that bear on any of the period. One lapses if what it asks for is reworded."""
        asked = {(profile.name, profile.shipped, it.id, it.how) for it in profile.requirements}
        return [
            it
            for it in (record.signed for record in self.sign_offs)
            if (it.profile, it.shipped, it.requirement, it.how) in asked and it.period.overlaps(period)
        ]
