"""The policy in force, and the grants that were given under it."""

from bot.core.call import Grant
from bot.store.base import Transaction
from bot.store.codec import GRANT


def digest(tx: Transaction) -> str:
    """The digest of the policy file in force, or "" if there is none."""
    return versions(tx)[0]


def versions(tx: Transaction) -> tuple[str, str]:
    """The digest of the policy file, and the version of the directory. Most transactions ask, so it is one query."""
    if "versions" not in tx.memo:
        (tx.memo["versions"],) = tx.rows("SELECT (SELECT digest FROM policy), (SELECT version FROM directory)")
    policy, directory = tx.memo["versions"]
    return policy or "", directory or ""


def forget_versions(tx: Transaction) -> None:
    tx.memo.pop("versions", None)


def text(tx: Transaction) -> str:
    return str(tx.value("SELECT text FROM policy") or "")


def replace(tx: Transaction, digest: str, text: str) -> None:
    """Put a policy file in force. An empty digest leaves none in force."""
    tx.run("DELETE FROM policy")
    if digest:
        tx.run("INSERT INTO policy VALUES (?, ?)", digest, text)
    forget_versions(tx)


def add_grant(tx: Transaction, grant: Grant) -> None:
    values = grant.id, grant.route.chat, grant.tool, grant.expires_at, GRANT.dump(grant)
    tx.run("DELETE FROM grants WHERE expires_at <= ?", tx.now)
    tx.run("INSERT INTO grants VALUES (?, ?, ?, ?, ?)", *values)


def grants(tx: Transaction) -> list[Grant]:
    """The grants that have not expired, the first to end first."""
    rows = tx.rows("SELECT body FROM grants WHERE expires_at > ? ORDER BY expires_at", tx.now)
    return [GRANT.load(body) for (body,) in rows]


def grants_for(tx: Transaction, chat: str, tool: str) -> list[Grant]:
    rows = tx.rows(
        "SELECT body FROM grants WHERE chat = ? AND tool = ? AND expires_at > ? ORDER BY id", chat, tool, tx.now
    )
    return [GRANT.load(body) for (body,) in rows]


def remove_grant(tx: Transaction, grant: str) -> bool:
    return bool(tx.row("DELETE FROM grants WHERE id = ? RETURNING 1", grant))
