"""The English wording, which also defines what a translation must have."""

from collections.abc import Mapping


class English:
    # Commands
    commands: Mapping[str, str] = {
        "ask": "Ask a question",
        "use": "Make me call a tool: /use <tool or any> <request>",
        "stop": "Stop what I am doing for you",
        "reset": "Start a new conversation",
        "pending": "Show the requests that wait for approval",
        "report": "For admins and viewers: sum up the audit trail",
        "grants": "Show the standing grants that you can revoke",
        "tools": "List my tools",
        "notes": "Show or delete what I remember about you",
        "usage": "Show today's tokens and their cost",
        "model": "Show or switch this chat's model",
        "forget": "Erase this chat's history, files and reminders, and in private your notes",
        "revoke": "For admins: take back access that was granted",
        "reload": "For admins: read the policy file again",
        "help": "Show this help",
    }
    greeting = "Ask me anything. I use tools where they help, and a risky action waits for an admin's approval."
    commands_after_ask = (
        "Here, write these as /ask reset. A thread takes no slash commands: mention me with stop or reset there."
    )
    unknown_command = "I don't know that command. /help lists the ones I do."
    empty_question = "Write your question after the command or the mention."
    use_usage = "Write /use <tool> <request>, or /use any <request>. /tools lists the tools."
    stopped = "Stopped."
    nothing_to_stop = "Nothing of yours is in progress."
    still_running = "This had already started, and will be left to finish: {title}"
    was_reset = "Started a new conversation."
    forgotten = "Erased this chat's history, files and reminders. The audit trail of approvals is kept."
    thread_forgotten = "Erased this thread's history, files and reminders. The audit trail of approvals is kept."
    stopped_by_other = "{person} has stopped what you asked for in {place}. Ask again if you still want it."
    request_withdrawn = "I have withdrawn your request {request}: {title}"
    forget_alone = "/forget erases this whole chat, files included, so I take it only with nothing after it."
    threads_apart = "Each thread is a chat of its own: mention me there with the same word."
    admins_only = "Only an admin can do that here."
    private_only = "Ask me that in a private chat."
    usage = "You have used {used:,} tokens today (UTC)."
    usage_of_budget = "You have used {used:,} of your {budget:,} tokens today. The count restarts at 00:00 UTC."
    usage_cost = "Cost: {cost}."
    usage_everyone = "Everyone"
    usage_others = "All others"
    usage_line = "{whose}: {used:,} tokens, cost {cost}"
    cost = "about {amount} at list prices"
    cost_in_part = "about {amount} at list prices, without {unpriced:,} tokens whose price is unknown"
    cost_unknown = "unknown"
    no_price_for = "I have no price for {models}."
    one_model = "There is only one model here. An admin can list more in BOT_MODELS."
    models = "This chat uses {model}. Press a button or write /model <name> to switch among:\n{models}"
    no_such_model = "That model is not on the list."
    model_switched = "This chat now uses {model}."
    needs_approval = "needs approval"
    needs_confirmation = "you confirm it"
    needs_approvals = "needs {count} approvals"
    may_need_approval = "approval depends on the arguments"
    tool_off = "off: needs {setting}"
    tool_turned_off = "off: listed in {setting}"
    server_down = "MCP server {server} is down"

    # Access
    stranger = "You can't use this bot yet. To be added, give an admin your id: {account}"
    group_id = "This group's id is {room}"
    request_access = "Request access"
    access_asked_before = "You have already asked. An admin can still add you by your id."
    access_queue_full = "Too many people are waiting for access. Try again later."
    access_requested = "Your request was sent."
    access_granted = "{name} can use this bot now."
    nobody_granted = "Nobody was let in by request. Those in BOT_ALLOWED are removed in that setting."
    revoke = "Revoke"
    revoked = "{account} no longer has the access that was granted."
    access_suspended = "I was restored from a backup, so your access is suspended until an admin confirms it."
    confirm_access_list = (
        "These people had been let in on request when the backup was made. Their access is suspended, as it may have "
        "been revoked since. Take out with /revoke whoever should not have it, and then confirm the rest.\n\n{people}"
    )
    confirm_access = "Confirm access"
    access_confirmed = "People who have their access back: {count}."
    nobody_to_confirm = "This list is out of date. /revoke shows who is still suspended."
    too_many_messages = "You have {count} messages still to be answered. Send any further ones again once they are."
    message_too_long = "That message is over {limit:,} characters. Send it as a file."

    # Turns
    failures: Mapping[str, str] = {
        "unavailable": "I couldn't reach the model. Please try again in a moment.",
        "rejected": "The model's provider refused my request. An admin should check the bot's log.",
        "no_quota": "The account with the model's provider is out of credit. Please tell an admin.",
        "too_long": "That is more than the model can read at once. Send less, or send it as a file.",
        "tools_refused": "This model can't call tools. An admin should set BOT_TOOL_MODE to auto.",
        "unusable": "The model gave no answer that I could use. Please try again.",
        "over_budget": "You have used today's tokens. The count restarts at 00:00 UTC.",
    }
    internal_error = "Something went wrong on my side, so I gave up on that message. Please send it again."
    already_ran = "Before that, {tools} had already run. Asking for it again would do it a second time."
    turn_id = "For an admin: countersign show {id}"
    thinking = "Thinking…"
    step_limit = "I stopped after {count} rounds of tool calls. Tell me if I should go on."
    done_in_silence = "Done: {tools}."
    cut_off = "The model ran out of room, so that answer is cut short."
    running = "Running {tools}…"
    late_result = "{request}\nIt was approved, and has finished: {result}"
    late_failure = "{request}\nIt was approved, but failed without effect: {result}"
    unknown_outcome = "{request}\nI don't know whether it took effect: {result}"
    unknown_to_check = "I will not try it again. Check before you repeat it."
    unknown_to_resolve = (
        "I will not try it again. Do not repeat it until an approver has checked whether it happened, "
        "and answered on its card. /pending shows the card."
    )
    unknown_to_answer = "Check whether it happened, and answer on its card. /pending shows the card."
    resolved_as_done = "{request}\nIt did take effect. {person} has checked."
    resolved_as_failed = "{request}\nIt had no effect, so it can be asked for again. {person} has checked."

    # Files
    unreadable = "I couldn't read {name}: {reason}"
    unsupported = "I take text, documents, photos and voice messages."
    too_large = "it is too large for me to download."
    download_failed = "the download failed. Please send it again."
    no_transcription = "voice transcription is not set up (BOT_TRANSCRIBE_MODEL)."
    transcription_failed = "I could not transcribe it."
    file_not_sent = "I couldn't send {name}."
    not_posted = "I couldn't post this in {place}, so here it is:"
    reminder = "⏰ {text}"
    reminder_set = "Reminder set for {time}: {text}"
    reminder_cancelled = "Cancelled the reminder for {time}, on a message from {person}: {text}"
    task_cancelled = "Cancelled the task that ran {time}, on a message from {person}: {text}"
    reminder_lapsed = "I have dropped your reminder or task {id} in {place}, as you may no longer use me there."
    reminder_repeats: Mapping[str, str] = {
        "none": "",
        "daily": ", then daily",
        "weekly": ", then weekly",
        "weekdays": ", then Monday to Friday",
        "monthly": ", then monthly",
    }

    # Scheduled tasks
    task_set = "Task {id} is scheduled, and first runs {time}. Ask me to list or cancel it."
    task_run = "Scheduled task {id}: {text}"
    task_paused = "⏸ I paused task {id}, because {reason}: {text}"
    task_failed = "its last {count} runs failed"
    task_restored = "I was restored from a backup, and it may have run or been cancelled since"
    resume = "Resume"
    task_resumed = "Resumed. It next runs {time}."
    task_not_paused = "That task is not paused, or was cancelled."
    task_not_yours = "Only the person who scheduled this can resume it."

    # Notes
    note_kept = "📝 I will remember this in your private chats: {text}\n/notes lists and deletes your notes."
    note = "📝 {id}: {text}"
    note_exposed = (
        "📝 {id}: {text}\n"
        "I wrote this after reading outside text, so I take more care with actions wherever I remember it."
    )
    no_notes = "I have no notes about you. Ask me to remember something."
    notes_usage = "/notes lists your notes, and /notes delete <id> deletes one."
    delete = "Delete"
    note_deleted = "The note is deleted."
    no_such_note = "You have no such note."
    notes_erased = "Erased your notes."

    # Approval cards
    titles: Mapping[str, str] = {
        title: title
        for title in (
            "Transfer {amount} to {destination}",
            "Send the email {subject} to {to}",
            "Start the service {service} on {host}",
            "Delete the file {path}",
            "Write the file {path}",
            "Schedule the task {task}",
            "Let {account} use this bot",
        )
    }
    """The built-in tools' titles, by their English."""
    approve = "Approve"
    deny = "Deny"
    cancel = "Cancel"
    card_title = "Request {request}: {tool}"
    card_asker = "Asked by {person} in {place}"
    private_chat = "a private chat on {platform}"
    card_message = "Message: {text}"
    card_message_above = "The message is too long for this card. It is above, whole."
    card_arguments_above = "The arguments are too long for this card. They are above, whole."
    card_part = "Request {request}, part {number} of {total}:"
    card_part_end = "(end of part {number})"
    card_waiting = "⏳ Waiting for approval ({count} of {needed}). Expires {time}."
    card_votes = "Approved so far by {people}."
    card_reply_to_deny = 'To deny with a reason, reply to this card with "deny" and the reason.'
    card_deny_in_thread = 'To deny with a reason, write "deny {request}" and the reason in this thread.'
    how_to_decide = 'That decides nothing. Press a button on the card, or reply with "deny" and your reason.'
    which_request = 'Which request do you mean? Write it again with its id, as in "{word} {request} …".\n{requests}'
    card_approved = "✅ Approved by {people}, {time}."
    card_denied = "❌ Denied by {people}, {time}."
    card_reason = "Reason: {result}"
    card_expired = "⌛ This request expired {time}. Nothing was run."
    card_withdrawn = "↩️ Withdrawn by {people}, {time}. Nothing was run."
    card_lapsed = "↩️ Withdrawn {time}, because {result}. Nothing was run."
    card_erased = "Request {request} is closed, and its chat was erased. The audit trail has the rest."
    card_running = "Running…"
    card_done = "Done: {result}"
    card_failed = "Failed, without effect: {result}"
    card_unknown = "⚠️ Outcome unknown: {result}"
    card_resolve = (
        "It may have taken effect. Check the records of the system that it acts on, and only then answer below. "
        "Until then it counts toward its limits, and a repeat of it needs approval."
    )
    it_happened = "It happened"
    it_did_not = "It did not"
    card_happened = "Done. Its outcome was in doubt, and {person} has checked that it happened."
    card_did_not_happen = "Failed, without effect. Its outcome was in doubt, and {person} has checked."
    card_repeats_unknown = "⚠️ This may repeat request {requests}, whose outcome was unknown. Check that first."
    card_total_in_doubt = "⚠️ I was restored from a backup, so the total may be short, for the limit: {limits}"
    card_masked = "⚠️ The program hid some text as a secret. No rule has seen it, and it could be an option or a target."
    card_left_open = "⚠️ This message lay unanswered while I was not running, so it may have been dealt with already."
    card_reminder = "{request}\nThis request from {person} still waits, and expires {time}. /pending shows it."
    nothing_pending = "No request is waiting."
    pending_waiting = "⏳ Waiting: {count:,}"
    pending_unknown = "⚠️ Outcome unknown: {count:,}"
    pending_no_amount = "{count:,} with no amount"
    pending_line = "{place}. {title}\n{request} · {person} · expires {time}"
    pending_unknown_line = "{place}. ⚠️ {title}\n{request} · {person} · outcome unknown"
    pending_page = "Page {number:,} of {pages:,}. "
    pending_hint = "Press a number for its card."
    previous_page = "‹ Previous"
    next_page = "Next ›"
    not_on_your_list = "That request is decided, or is not on your list."
    not_your_list = "This list is not yours. /pending shows your own."

    # Titles, time and the notices of a rule
    titled_request = "{title} (request {request})"
    offer_total = "Together: {total}"
    limit_refusal = 'limit "{name}" allows {maximum} in {window}, and this would make it {total}'
    limit_refusal_waiting = ", of which {waiting} only waits for approval"
    refused_each = "These were refused, and nothing was run:"
    card_limit_figures = "It allows {maximum} in {window}. With this {amount}, the total is {total}."
    card_awaited = "Waits for {people}."
    card_awaited_and_more = "Waits for {people} and {count} more."
    card_escalates = "If it still waits at {time}, it also goes to {role}."
    card_escalated = "⏫ It has waited {duration}, so {role} may approve too."
    card_thread = "Open the conversation that asked"
    asker_on_behalf = "{program} on behalf of {account}"
    notified = "Asked by {person}.\nRule: {rule}"
    ended_done = "✅ Done."
    ended_failed = "Failed, without effect."
    ended_denied = "❌ Denied by {people}."
    ended_expired = "⌛ It expired. Nothing was run."
    ended_withdrawn = "↩️ Withdrawn by {people}. Nothing was run."
    ended_lapsed = "↩️ Withdrawn, as it is no longer allowed. Nothing was run."
    ended_unknown = "⚠️ Outcome unknown. It may have taken effect."
    ended_approved = "Approved by {people}."
    ended_granted = "It needed no card, under a grant from {giver}."
    ended_waived = "It needed no approval."

    # Presses and refusals
    vote_counted = "Your approval is counted."
    already_voted = "You have already approved this."
    was_denied = "Denied."
    was_withdrawn = "Withdrawn."
    was_resolved = "Recorded."
    not_an_admin = "Only an admin can decide this."
    own_request = "Someone else must approve your own request."
    not_yours = "Only the person who asked can cancel this."
    has_expired = "This request has expired."
    already_decided = "This request is already decided."
    no_such_request = "This request no longer exists."
    no_admin = "approval is needed, and there is no admin who could give it (BOT_ADMINS)."
    too_few_admins = "it needs {needed} approvals, but only {count} could be given (BOT_ADMINS)."
    no_other_admin = "You may not approve your own request (BOT_SELF_APPROVAL)."
    no_anonymous = "approval is needed, so ask in your own name."
    too_many_requests = "you already have {count} requests waiting (BOT_MAX_WAITING). /pending shows them."
    too_many_lapsed = "{count} of your requests came to nothing within an hour. Try later."
    unreachable = "{request}\nI couldn't reach any admin, so it was not run. An admin must first open a chat with me."
    too_few_reached = (
        "{request}\nIt needs {needed} approvals, but I could reach only {count}. The others can use /pending."
    )
    unreachable_in_group = "{request}\nI couldn't reach any admin directly. One can still decide on the card here."

    # Editing
    edit = "Edit"
    edit_title = "Edit request {request}"
    edit_submit = "Send for approval"
    edit_close = "Close"
    edit_how = "To edit request {request}, reply with the new values, in this form:\n{example}\nIts arguments: {names}."
    edit_consequence = "An edit makes a new request, with no votes. The person who asked must approve it too."
    edit_fields_left_out = 'An argument that does not fit here is changed by a reply: "edit {request} name=value".'
    edit_no_such_name = "There is no argument named {name}. There are: {names}. Put a value that holds = in quotes."
    edit_has_mask = "{name} holds a masked credential. Write its whole new value, or leave it as it is."
    edit_twice = "You gave {name} twice."
    edit_wrong_kind = "{name} takes {kind}. It is now {now}."
    edit_kinds: Mapping[str, str] = {
        "number": "a number, with no sign of a currency and no commas",
        "integer": "a whole number, in digits alone",
        "boolean": "true or false",
        "array": 'a list, such as ["a", "b"]',
        "object": 'an object, such as {"a": 1}',
    }
    edit_nothing_changed = "Nothing is changed yet."
    edit_refused = "Your edit of request {request} was not made: {reason}"
    edit_unchanged = "Request {request} is as it was."
    edit_made = "Request {new} takes the place of {old}. It has no votes yet, and needs that of {person} too."
    not_editable = "This request cannot be edited. It can be denied, with a reason."
    own_edit = "You cannot edit your own request here. Cancel it, and ask again."
    being_edited = "An edit of this request is being checked. Wait for its outcome."
    was_replaced = "This request was edited, and request {request} took its place. Use that one's card."
    card_edit = "✏️ {person} edited request {request}:"
    card_change = "{name}: {before} → {after}"
    card_needs_requester = "✏️ This is an edit, so the person who asked must approve it too."
    card_being_edited = "✏️ An edit by {person} is being checked."
    card_replaced = "✏️ Edited by {people}, {time}. Request {successor} took its place. This one was not run."

    # The policy
    policy_decides = "the policy decides"
    refused = "This was refused, and nothing was run: {reason}"
    not_an_approver = "You do not hold a role that this request needs."
    too_few_approvers = "it needs more approvers than there are besides you, from: {roles}."
    card_rule = "Rule: {name}"
    card_limit = "⚠️ Past the limit: {name}"
    card_missing = "Still needed: {roles}."
    card_seats = "{role} × {count}"
    card_hash = "Audit hash: {hash}"
    card_preview = "— Preview —"
    card_preview_elsewhere = "There is a preview on the approvers' own copies. /pending in a private chat shows it."
    card_unwritten = "⚠️ {name} {value} is not in {person}'s message{short}; {source}."
    card_private = "⚠️ This would give an outside service something from this chat or its files: {parts}"
    card_short = ", except as a short number"
    card_from_tool = "it comes from {tool}"
    card_sources: Mapping[str, str] = {
        "(message)": "it comes from other text in the chat, such as a quote, a file or an earlier message",
        "(notes)": "it comes from a note that I kept",
        "(summary)": "it comes from the summary of older messages",
        "(edit)": "it comes from an edit",
        "(model)": "the model was the first to write it",
        "": "where it comes from was not recorded",
    }
    card_doubts_above = "⚠️ Something in this call was not written by the person who asked. The details are above."
    allow_for = "Allow for {duration}"
    card_grant = (
        '"Allow for {duration}" approves this, and lets this person make any call of {tool} in that chat, '
        "under this rule, without a card for that long."
    )
    approve_all = "Approve all {count}"
    offer_all = "One press for the requests above:"
    grant = "{holder} may call {tool} in {place} without a card until {time}. Given by {giver}, under the rule {rule}."
    grant_given = "Approved, and the grant is given. /grants lists it."
    grant_not_offered = "This request no longer offers that grant."
    grant_not_yours = "Only its giver, its holder or an admin can revoke a grant."
    grant_ended = "The grant has ended."
    no_grants = "There is no grant here that you could revoke."
    reloaded = "Policy {digest} is in force. Rules: {rules}. Limits: {limits}."
    policy_removed = "No policy is in force any more: BOT_POLICY is not set."
    policy_by_admin = "{admin} reloaded it."
    policy_by_signal = "SIGHUP on the host {host} reloaded it."
    policy_by_start = "It came into force when the bot started on the host {host}."
    policy_more_lines = "Changed lines that are not shown: {count}. The audit trail has the whole file."
    totals_dropped = "These limits were removed or changed, so their totals so far are dropped: {limits}"
    reload_refused = "The policy was not reloaded, and the old one stays in force.\n{problem}"
    reload_reported = "I will tell each admin in private how the reload went."

    # People
    group_changed = "The user group {group} has changed. Members: {count}. They hold the roles: {roles}."
    group_joined = "Joined: {people}"
    group_left = "Left: {people}"
    group_unreadable = "I can't read the user group {group}, which is in the policy.\n{problem}"
    person_left = (
        "An account was deactivated, so this person has left: {people}. They have lost their access and their roles "
        "({roles}). Their waiting votes, grants, requests, reminders and scheduled tasks have ended."
    )
    person_returned = "The account {people} is active again. Roles: {roles}."
    and_others = "{items} and {count} more"
    cannot_be_approved = "⚠️ Too few people are left to approve these requests. Add approvers, or deny them.\n{requests}"
    card_taken_back = "This request is no longer yours to decide."

    # The second factor
    card_code = "🔐 Approving asks for a code from your authenticator app."
    card_code_by_reply = '🔐 To approve, reply to this card with "approve" and the code from your authenticator app.'
    code_title = "Your code"
    code_label = "Code"
    code_hint = "Type the six digits that your authenticator app shows."
    code_for = '"{button}" needs your code. Request {request}: {title}'
    code_prompt = "Reply in private with the six digits from your authenticator app."
    asked_in_private = "This needs your code. I have asked for it in our private chat."
    code_needed = "This needs your code. Press the button on the request's own card."
    not_enrolled = (
        "This needs a code from an authenticator app, and you are not enrolled. "
        "Ask an admin to run countersign totp with your id on the server."
    )
    wrong_code = "That code is wrong, or too old. Five wrong ones in a row lock you out."
    used_code = "That code has been used. Wait for the next one."
    locked_out = "You are locked out after too many wrong codes. Ask an admin to enrol you again with countersign totp."
    code_in_public = "I take codes only in private, so that one no longer counts. Press the card's button."
    code_misplaced = "That looks like a code, so it no longer counts. Press the card's button, and give your next one."
    totp_enrolled = "{account} was enrolled for a second factor, on the host {host}."
    totp_removed = "{account} is no longer enrolled for a second factor. That was done on the host {host}."
    totp_locked = (
        "⚠️ {account} is locked out after {count} wrong codes in a row. Their account may be stolen. "
        "Check with them, and then run: countersign totp {account}"
    )
    totp_restored = (
        "The restore has ended every second factor, as a secret may have been replaced since the backup.\n"
        "Run countersign totp for each of: {accounts}"
    )

    # Other programs
    through_api = "the API"
    card_program = "Asked by the program {person}"
    action_title = (
        "🤖 A program asks to act. Request {request}: {tool}\n"
        "{key} will run this itself. The bot runs nothing, and cannot check what the program does."
    )
    action_reason = "The program's reason: {text}"
    card_on_behalf = "On behalf of {account}, who cannot approve it"
    card_on_behalf_of_unknown = "⚠️ On behalf of {account}. The policy does not know this name, so it bars no approver."
    action_permitted = "It was permitted. Nobody reports what the program then did."
    action_ready = "The program may start it now."
    action_not_started = "⌛ The program did not start it in time, so the approval has expired."
    action_states: Mapping[str, str] = {
        "running": "The program has started it.",
        "done": "The program says that it is done.",
        "failed": "The program says that it failed, without effect.",
    }
    action_result = "In its own words: {result}"
    unknown_action = "{request}\nI don't know whether the program {key} carried it out: {result}"

    # After a restore
    restored_to_chat = (
        "I was restored from a backup made at {time}, and remember nothing after it. I was in the middle of "
        "something here, and will not take it up again. If you are still waiting for an answer, ask again."
    )
    restored_to_admin = (
        "I was restored from a backup made at {time}. The audit trail has nothing from then until now, and no "
        "earlier card approves anything. Totals may be short, so for one window each call under a limit needs a card."
    )
    restored_call = "the bot was restored from a backup, and it may have been decided or run since"
    unknown_time = "an unknown time"
