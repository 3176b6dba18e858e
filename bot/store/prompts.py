"""The messages that ask someone for a reply about a call."""

from bot.core.outgoing import Verb
from bot.store.base import Transaction


def add(tx: Transaction, ref: str, data: str) -> None:
    """Note that this message asks for what a button with this data needs."""
    verb, _, subject = data.partition(":")
    tx.run("DELETE FROM prompts WHERE ref = ?", ref)
    tx.run("INSERT INTO prompts VALUES (?, ?, ?, ?)", ref, verb, subject.partition(":")[0], subject)


def call_at(tx: Transaction, ref: str) -> str:
    """The call that this message asks about, or ""."""
    return str(tx.value("SELECT call FROM prompts WHERE ref = ?", ref) or "")


def subject_at(tx: Transaction, ref: str) -> str:
    """The subject of the button that this prompt stands for, or ""."""
    return str(tx.value("SELECT subject FROM prompts WHERE ref = ?", ref) or "")


def verb_at(tx: Transaction, ref: str) -> Verb | None:
    """What this message asks a reply for, if it is a prompt. The reply then need not say so itself."""
    verb = tx.value("SELECT verb FROM prompts WHERE ref = ?", ref)
    return Verb(verb) if verb else None


def drop_orphans(tx: Transaction) -> None:
    """Delete the prompts whose call was erased."""
    tx.run("DELETE FROM prompts WHERE NOT EXISTS (SELECT 1 FROM calls WHERE calls.id = prompts.call)")
