"""A call's whole life, whoever asks for it. A dangerous one runs only as it was approved, and takes effect once.

To check that, read the table in `states.py`. Nothing else changes a call's state. Around it:

    validation.py    turns a proposal into a call, whose arguments never change again
    gate.py          the operations that other layers ask for: submit, vote, withdraw, start, finish and resolve
    judging.py       asks `bot.policy` what a call needs, when it is made and whenever that may have changed
    obstacles.py     why a call that needs approval is put to nobody
    steps.py         what a stored call needs next
    execution.py     the only place where a tool is run
    keys.py          holds back a call whose key no replica has
    whole_results.py keeps what an MCP client gets of a result
    trail.py         what the audit trail says of a call
    cards.py         who gets a card, and notices.py what else people are told
    edits.py         puts an edited call in the place of one that waits
    endings.py       tells of refusals, and tells those whom a rule notifies how its calls end
    grants.py        gives and ends grants
    second_factor.py enrols people, and checks their codes
    policies.py      which policy is in force, and reload.py how another comes into force
"""
