"""What follows when people join or leave a user group, or a platform deactivates an account.

One transaction stores the change, audits it, tells the admins, and holds all that is unfinished to it.
"""

from collections.abc import Callable, Collection
from dataclasses import replace

from bot.chat.withdrawal import end_turns
from bot.core.call import Call
from bot.core.directory import Directory
from bot.core.records import Person, platform_of
from bot.core.texts import English
from bot.core.titles import title_of
from bot.core.visible import excerpt, who
from bot.gate import cards, grants, notices
from bot.gate.gate import Gate
from bot.platforms.base import DirectoryChange
from bot.policy import votes
from bot.policy.policy import Policy
from bot.store import audit, calls, chats, directory, people, reminders, seen, turns
from bot.store.base import DirectoryStale, Transaction
from bot.store.people import Access

_MOST_NAMED = 20
"""People or requests that one notice names. The audit trail has all the people."""


def take_event(tx: Transaction, gate: Gate, change: DirectoryChange) -> None:
    """Act on a deactivation at once. Whatever could give someone rights is only a cue to ask the platform."""
    policy = gate.policy(tx)
    subject = change.subject
    if change.deactivated:
        if seen.first_time(tx, f"{platform_of(subject)}:{change.id}") and _is_known(tx, policy, subject):
            deactivate(tx, gate, subject)
    elif subject in policy.groups or subject in policy.directory.deactivated:
        tx.facts.append(DirectoryStale(subject))


def set_members(
    tx: Transaction, gate: Gate, group: str, members: frozenset[str] | None, roles: Collection[str]
) -> None:
    """Store who is in a group. `roles` are those that hold it, perhaps in a policy that is about to come into force.

    A group that is gone has None. It counts as unread and not as empty, or its members would escape their rules.
    """
    old = directory.lock(tx)
    if old.groups.get(group) == members:
        return
    others = {name: each for name, each in old.groups.items() if name != group}
    before = _store(tx, gate, replace(old, groups=others if members is None else {**others, group: members}))
    were_in = old.groups.get(group, frozenset())
    are_in = members or frozenset()
    joined = sorted(are_in - were_in)
    left = sorted(were_in - are_in)
    audit.record_other(tx, "group_changed", platform_of(group), group=group, roles=[*roles], joined=joined, left=left)

    def announcement(say: English) -> str:
        lines = [say.group_changed.format(group=group, roles=_in_words(roles), count=len(are_in))]
        if joined:
            lines.append(say.group_joined.format(people=_named(tx, joined, say)))
        if left:
            lines.append(say.group_left.format(people=_named(tx, left, say)))
        return "\n".join(lines)

    _follow(tx, gate, before, announcement, {linked for account in left for linked in before.accounts_of(account)})


def deactivate(tx: Transaction, gate: Gate, account: str) -> None:
    """Take everything from the person whose account this is, on all their accounts."""
    old = directory.lock(tx)
    if account in old.deactivated:
        return
    accounts = gate.policy(tx).accounts_of(account)
    with_turns = sorted({chat for each in accounts for chat in turns.chats_of_open(tx, each)})
    scheduled = reminders.owned_by(tx, accounts)
    for chat in sorted({*with_turns, *(reminder.route.chat for reminder in scheduled)}):
        chats.lock(tx, chat)
    before = _store(tx, gate, replace(old, deactivated=old.deactivated | {account}))
    platform = platform_of(account)
    roles = _roles_of_person(before, account)
    audit.record_other(tx, "person_left", platform, account, accounts=sorted(accounts), roles=roles)

    def announcement(say: English) -> str:
        return say.person_left.format(people=_named(tx, sorted(accounts), say), roles=_in_words(roles))

    _follow(tx, gate, before, announcement, accounts)
    for chat in with_turns:
        theirs = [turn for turn in turns.open_in(tx, chat) if turn.sender.account in accounts]
        end_turns(tx, gate, chat, theirs, by=Person(platform, platform.title()))
    for reminder in scheduled:
        reminders.remove(tx, reminder.id)
    for each in accounts:
        if people.access_of(tx, each) is Access.GRANTED:
            people.set_access(tx, each, Access.REVOKED)


def reactivate(tx: Transaction, gate: Gate, account: str) -> None:
    """Give back what the settings and the policy give. All else has ended for good."""
    old = directory.lock(tx)
    if account not in old.deactivated:
        return
    before = _store(tx, gate, replace(old, deactivated=old.deactivated - {account}))
    roles = _roles_of_person(gate.policy(tx), account)
    audit.record_other(tx, "person_returned", platform_of(account), account, roles=roles)

    def announcement(say: English) -> str:
        return say.person_returned.format(people=_named(tx, [account], say), roles=_in_words(roles))

    _follow(tx, gate, before, announcement, losers=())


def accounts_to_check(tx: Transaction, policy: Policy) -> list[str]:
    """The accounts whose deactivation, or return, would change something, the most urgent first.

    The platform itself shuts a deactivated account out. It cannot stop a joined account, or a vote that is stored.
    """
    named = sorted(policy.named_accounts)
    joined = [account for account in named if len(policy.accounts_of(account)) > 1]
    with_a_stake = sorted(directory.accounts_with_a_stake(tx))
    members = sorted(frozenset[str]().union(*policy.directory.groups.values()))
    granted = [person.account for person in people.granted(tx)]
    deactivated = sorted(policy.directory.deactivated)
    return list(dict.fromkeys([*joined, *with_a_stake, *named, *deactivated, *granted, *members]))


def _is_known(tx: Transaction, policy: Policy, account: str) -> bool:
    """Most of a workspace has nothing to do with the bot, and the admins need not hear when they leave."""
    return bool(people.name_of(tx, account)) or account in accounts_to_check(tx, policy)


def _store(tx: Transaction, gate: Gate, new: Directory) -> Policy:
    """Put a directory in force. Returns the policy as it was."""
    before = gate.policy(tx)
    gate.lock_unstarted(tx)
    directory.save(tx, new)
    return before


def _follow(
    tx: Transaction, gate: Gate, before: Policy, announcement: Callable[[English], str], losers: Collection[str]
) -> None:
    """Tell the admins, and bring grants, calls and cards in line. `losers` are the accounts that have lost a role."""
    policy = gate.policy(tx)
    notices.tell_admins(tx, policy, announcement)
    grants.end_invalid(tx, policy)
    for call in (*calls.unstarted(tx), *calls.unresolved(tx)) if losers else ():
        cards.take_back(tx, policy, call, losers)
    gate.review(tx)
    unstarted = calls.unstarted(tx)
    for call in unstarted:
        _void_votes(tx, policy, call, losers)
        lost_approver = votes.all_approvers(before, call) - votes.all_approvers(policy, call)
        if call.awaits_votes and lost_approver and cards.has_few_approvers(policy, call):
            cards.update(tx, call)  # They name whom it waits for.
    stuck = [
        call
        for call in unstarted
        if call.awaits_votes and _lacks_approvers(tx, policy, call) and not _lacks_approvers(tx, before, call)
    ]
    if stuck:
        requests = [f"{call.short_id}: {title_of(call)}" for call in stuck]
        notices.tell_admins(tx, policy, lambda say: say.cannot_be_approved.format(requests=_some(requests, say, "\n")))


def _void_votes(tx: Transaction, policy: Policy, call: Call, losers: Collection[str]) -> None:
    """A vote must not come back with its account, which may have been shut because a thief cast it."""
    for voter in calls.voters(tx, call.id):
        if voter.account in losers and not votes.may_approve(policy, call, voter.account):
            calls.remove_vote(tx, call.id, voter.account)


def _lacks_approvers(tx: Transaction, policy: Policy, call: Call) -> bool:
    voters = (voter.account for voter in calls.voters(tx, call.id))
    return bool(votes.tally(policy, call, {*voters, *votes.all_approvers(policy, call)}).missing)


def _roles_of_person(policy: Policy, account: str) -> list[str]:
    return sorted({role for each in policy.accounts_of(account) for role in policy.roles_of(each)})


def _in_words(roles: Collection[str]) -> str:
    return excerpt(", ".join(sorted(roles)), 300) or "-"


def _named(tx: Transaction, accounts: list[str], say: English) -> str:
    names = {account: people.name_of(tx, account) for account in accounts[:_MOST_NAMED]}
    return _some([who(Person(each, names[each])) if names.get(each) else each for each in accounts], say)


def _some(items: list[str], say: English, separator: str = ", ") -> str:
    listed = separator.join(items[:_MOST_NAMED])
    return say.and_others.format(items=listed, count=len(items) - _MOST_NAMED) if items[_MOST_NAMED:] else listed
