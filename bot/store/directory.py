"""The stored directory, and the accounts that have something in the store that must not outlive them."""

from dataclasses import replace

from bot.core.directory import Directory
from bot.core.records import new_id
from bot.store import policy
from bot.store.base import Transaction
from bot.store.codec import PERSON, Codec

_DIRECTORY: Codec[Directory] = Codec(Directory)


def get(tx: Transaction) -> Directory:
    body = tx.value("SELECT body FROM directory")
    return _DIRECTORY.load(body) if body else Directory()


def lock(tx: Transaction) -> Directory:
    """The directory, under the lock that it shares with the policy. That lock comes before any chat's."""
    tx.lock("policy")
    policy.forget_versions(tx)
    return get(tx)


def save(tx: Transaction, directory: Directory) -> None:
    directory = replace(directory, version=new_id())
    tx.run("DELETE FROM directory")
    tx.run("INSERT INTO directory VALUES (?, ?)", directory.version, _DIRECTORY.dump(directory))
    policy.forget_versions(tx)


def keep_only_groups(tx: Transaction, groups: frozenset[str]) -> None:
    """Forget the members of all other groups. Nobody keeps those lists up to date, so they must not come back."""
    directory = lock(tx)
    if directory.groups.keys() - groups:
        kept = {group: members for group, members in directory.groups.items() if group in groups}
        save(tx, replace(directory, groups=kept))


def accounts_with_a_stake(tx: Transaction) -> set[str]:
    """Those who have asked or voted for a call that has not started, or have an open turn, a grant or a reminder."""
    unstarted = "state IN ('waiting', 'ready', 'running') AND state <> 'running'"  # As the index has it.
    rows = tx.rows(
        f"SELECT requester FROM calls WHERE {unstarted}"
        f" UNION SELECT account FROM votes JOIN calls ON calls.id = votes.call WHERE {unstarted}"
        " UNION SELECT account FROM turns WHERE open"
    )
    owners = (PERSON.load(owner) for (owner,) in tx.rows("SELECT DISTINCT owner FROM reminders"))
    in_grants = (person for grant in policy.grants(tx) for person in (grant.holder, grant.giver))
    return {account for (account,) in rows} | {person.account for person in (*owners, *in_grants)}
