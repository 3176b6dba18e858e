"""A call's whole life, whoever asks for it. A dangerous one runs only as it was approved, and at most once.

To check that, read in this order:

    validation.py    a proposal becomes a call, whose arguments never change again
    verdict.py       what the call needs: one pure function, with guard.py and expressions.py
    votes.py         whose votes count towards that: pure too
    gate.py          every change of state, each with its audit entry
    execution.py     the only place where a tool is run
    store/calls.py   the conditional update that lets only one of two changes win
    store/limits.py  the totals, under one lock

The files named policy… read and check the policy file. reload.py puts it in force, and grants.py gives and ends grants.
"""
