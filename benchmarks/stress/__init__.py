"""How long an unrelated chat waits under load.

Each case is one thing that an ordinary user, a program, a model or the database can do. Meanwhile new people say hello,
one after another, to a real process. Run it on a quiet machine.
"""
