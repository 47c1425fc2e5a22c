"""One-time codes: TOTP (RFC 6238) from an authenticator app, and recovery codes in its place."""

import hmac
import re
import secrets
import unicodedata
from hashlib import sha256
from typing import Literal, NamedTuple

import pyotp
from msgspec import Struct

from housebook.engine.errors import Refusal

STEP_SECONDS = 30
RECOVERY_CODES = 10
_DRIFT = (1, 0, -1)  # steps. The latest comes first, so that a code which fits two is spent for both
_SECRET = re.compile("(?:[A-Z2-7]{8}){4,8}")
_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # without what is misread on paper


class Factor(Struct):
    secret: str
    last_step: int  # no code of this step or an earlier one is taken again
    recovery: list[str]  # hashes of the codes that are left

    def __repr__(self) -> str:
        return "Factor()"


class Invitation(NamedTuple):
    secret: str
    uri: str  # for a QR code


def invitation(user: str, operator: str, secret: str | None = None) -> Invitation:
    """Nothing is stored until a code has confirmed it."""
    secret = checked_secret(secret or pyotp.random_base32())
    issuer = f"Housebook {operator[:40]}".replace(":", " ").replace("/", " ")  # both divide a label
    return Invitation(secret, pyotp.TOTP(secret).provisioning_uri(user, issuer_name=issuer))


def checked_secret(typed: str) -> str:
    secret = _bare(typed).upper()
    if not _SECRET.fullmatch(secret):
        raise Refusal("bad_secret", "A second factor's key is 32, 40, 48, 56 or 64 characters of base32.")
    return secret


def confirmed(secret: str, code: str, now_ms: int) -> tuple[Factor, list[str]]:
    """A new factor, and its recovery codes, which are not kept."""
    secret = checked_secret(secret)
    if (step := _step_of(secret, _bare(code), now_ms)) is None:
        raise Refusal(
            "bad_code",
            "That is not the code that this key gives now, so nothing was changed. "
            "Type the app's current code, and check the phone's clock.",
        )
    codes = [_recovery_code() for _ in range(RECOVERY_CODES)]
    return Factor(secret, step, [_hashed(_bare(code)) for code in codes]), codes


def spend(factor: Factor, typed: str, now_ms: int) -> Literal["code", "recovery_code"]:
    """Mark a code as used, or refuse it."""
    code = _bare(typed)
    if _hashed(code) in factor.recovery:
        factor.recovery.remove(_hashed(code))
        return "recovery_code"
    if not _SECRET.fullmatch(factor.secret):
        raise Refusal(
            "bad_credentials_file",
            "The key of this second factor is damaged in the password file. "
            "Use a recovery code, or have an admin reset the factor.",
        )
    step = _step_of(factor.secret, code, now_ms)
    if step is None:
        raise Refusal(
            "code_wrong",
            "That code is wrong or out of date. Type the app's current code, or an unused recovery code.",
        )
    if step <= factor.last_step:
        raise Refusal("code_used", "That code, or a later one, has been used. Wait for the app's next code.")
    factor.last_step = step
    return "code"


def _step_of(secret: str, code: str, now_ms: int) -> int | None:
    # By counter, since pyotp's own `verify` does not say which step fitted.
    totp, now = pyotp.TOTP(secret), now_ms // (1000 * STEP_SECONDS)
    steps = [now + drift for drift in _DRIFT]
    return next((it for it in steps if hmac.compare_digest(totp.generate_otp(it), code)), None)


def _bare(typed: str) -> str:
    """Apps show codes in groups, and some keyboards type wide digits."""
    text = re.sub(r"[\s-]", "", unicodedata.normalize("NFKC", typed[:200])).lower()
    return text.encode("ascii", "replace").decode()


def _recovery_code() -> str:
    return "-".join("".join(secrets.choice(_ALPHABET) for _ in range(4)) for _ in range(4))


def _hashed(code: str) -> str:
    return sha256(code.encode()).hexdigest()  # 79 random bits need no slow hash
