"""A refusal as an HTTP status. Its code is what a program should go by."""

from housebook.engine.errors import Damage, Refusal, Wait

__all__ = ["CODES", "DAMAGE_HEADER", "OutcomeUnknown", "Wait", "status_of"]

DAMAGE_HEADER = "x-housebook-damage"  # tells a client that the error is a finding

# Any other refusal is of what was sent, and is a 422.
CODES = {
    400: "bad_json bad_request",
    401: "sign_in_needed sign_in_failed token_expired code_needed code_wrong code_used factor_missing",
    403: "wrong_role wrong_table unknown_user disabled_user own_proposal bad_csrf_token cross_site "
    "enrolment_needed password_needed own_factor local_only",
    404: "not_found no_such_table no_such_round no_such_seat no_such_change no_such_user no_such_token "
    "no_such_complaint "
    "no_such_rules no_rules_then no_such_meter no_such_check no_pack not_witnessed log_missing",
    405: "method_not_allowed",
    408: "body_too_slow",
    409: "request_conflict token_already_shown round_open round_not_open out_of_turn timed_out stale_street "
    "stale_commitment stale_rules table_suspended table_closed table_status change_decided change_scheduled "
    "stale_proposal no_change nothing_to_roll_back user_exists user_is_disabled last_admin log_closed "
    "complaint_open complaint_decided "
    "ambiguous_round meter_in_use meter_in_play meter_below_zero meter_full wrong_dealing number_recorded "
    "tokens_exist not_enrolled "
    "already_paid prize_waiting correction_waiting round_void too_many_corrections nothing_to_acknowledge",
    413: "body_too_large",
    415: "not_json",
    429: "too_many_sign_ins busy",
    500: "fault job_failed",
    503: "analysis_running write_failed log_not_open log_changing cannot_read credentials_missing stopping",
}
_STATUSES = {code: status for status, codes in CODES.items() for code in codes.split()}


class OutcomeUnknown(Refusal):
    """A client's write may have been done. Whoever knows how to repeat it adds that."""


def status_of(refusal: Refusal) -> int:
    return 500 if isinstance(refusal, Damage) else _STATUSES.get(refusal.code, 422)
