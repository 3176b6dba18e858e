"""Enrolling people for TOTP codes, and checking a code. `bot.policy.votes` says what needs one.

The audit trail's lock guards the enrolments, so that of two replicas that are given one code, one takes it.
"""

import hmac
from dataclasses import replace

from bot.gate import notices
from bot.policy.policy import Policy
from bot.policy.votes import Objection
from bot.store import audit, enrolments
from bot.store.base import Transaction
from bot.store.enrolments import MOST_WRONG_CODES, Enrolment

STEP_SECONDS = 30


def enrolment_of(tx: Transaction, policy: Policy, account: str) -> Enrolment | None:
    return enrolments.of_person(tx, policy.accounts_of(account))


def can_give_code(tx: Transaction, policy: Policy, account: str) -> bool:
    enrolment = enrolment_of(tx, policy, account)
    return enrolment is not None and not enrolment.is_locked


def take_code(tx: Transaction, policy: Policy, account: str, code: str) -> Objection | None:
    """Use up a current code of this account's person, or count a wrong one. Returns why it does not count."""
    audit.lock(tx)
    enrolment = enrolment_of(tx, policy, account)
    if enrolment is None:
        return Objection.NOT_ENROLLED
    if enrolment.is_locked:
        return Objection.LOCKED_OUT
    if not code:
        return Objection.CODE_NEEDED
    step = _step_of(code, enrolment, tx.now)
    if step is None:
        return _count_wrong_code(tx, policy, account, enrolment)
    if step <= enrolment.last_step:
        return Objection.USED_CODE
    enrolments.save(tx, replace(enrolment, last_step=step, wrong_codes=0))
    return None


def spoil_code(tx: Transaction, policy: Policy, account: str, code: str) -> None:
    """Use up a code that others may have seen. It does not say if it was right, or guesses would be free."""
    audit.lock(tx)
    if (enrolment := enrolment_of(tx, policy, account)) and (step := _step_of(code, enrolment, tx.now)):
        enrolments.save(tx, replace(enrolment, last_step=max(step, enrolment.last_step)))


def enrol(tx: Transaction, policy: Policy, account: str, secret: str, host: str) -> None:
    """Give a person a new secret, in place of any that they had. That also ends a lock-out."""
    _remove(tx, policy, account)
    enrolments.save(tx, Enrolment(account, secret, tx.now))
    audit.record_other(tx, "totp_enrolled", f"host:{host}", account)
    notices.tell_admins(tx, policy, lambda say: say.totp_enrolled.format(account=account, host=host))


def unenrol(tx: Transaction, policy: Policy, account: str, host: str) -> bool:
    """Take a person's secret away. False if they had none."""
    if not _remove(tx, policy, account):
        return False
    audit.record_other(tx, "totp_removed", f"host:{host}", account)
    notices.tell_admins(tx, policy, lambda say: say.totp_removed.format(account=account, host=host))
    return True


def after_restore(tx: Transaction, policy: Policy) -> None:
    """End every enrolment in a copy of the store. Any of its secrets may since have been stolen, and replaced."""
    audit.lock(tx)
    accounts = enrolments.remove_all(tx)
    for account in accounts:
        audit.record_other(tx, "totp_removed", "", account)
    if accounts:
        notices.tell_admins(tx, policy, lambda say: say.totp_restored.format(accounts=", ".join(accounts)))


def _remove(tx: Transaction, policy: Policy, account: str) -> bool:
    audit.lock(tx)
    removed = [enrolments.remove(tx, each) for each in policy.accounts_of(account)]
    return any(removed)


def _step_of(code: str, enrolment: Enrolment, now: float) -> int | None:
    """The step whose code this is. The steps before and after count too, for slow typing and a wrong clock."""
    import pyotp

    codes = pyotp.HOTP(enrolment.secret)  # A TOTP code is the HOTP code of its step.
    present = int(now // STEP_SECONDS)
    steps = (present + 1, present, present - 1)
    return next((step for step in steps if hmac.compare_digest(codes.at(step).encode(), code.encode())), None)


def _count_wrong_code(tx: Transaction, policy: Policy, account: str, enrolment: Enrolment) -> Objection:
    enrolment = replace(enrolment, wrong_codes=enrolment.wrong_codes + 1)
    enrolments.save(tx, enrolment)
    if not enrolment.is_locked:
        return Objection.WRONG_CODE
    audit.record_other(tx, "totp_locked", account, account)
    notices.tell_admins(tx, policy, lambda say: say.totp_locked.format(account=account, count=MOST_WRONG_CODES))
    return Objection.LOCKED_OUT
