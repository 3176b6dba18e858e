-- Times are seconds since the epoch. Columns that hold a record (route, sender, body, detail) hold it as JSON text.

CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    platform TEXT NOT NULL,
    position BIGINT NOT NULL DEFAULT 0,
    summary TEXT NOT NULL DEFAULT '',
    summary_through BIGINT NOT NULL DEFAULT 0,
    -- The summary holds nothing of the turns up to this position.
    summary_after BIGINT NOT NULL DEFAULT 0,
    timezone TEXT NOT NULL DEFAULT '',
    preview_route TEXT NOT NULL DEFAULT '',
    -- When the chat next needs a worker; NULL while it is idle. It stays in the past for as long as one works on
    -- it, so that after a crash the sweep finds it.
    due_at DOUBLE PRECISION
);
CREATE INDEX chats_due ON chats (platform, due_at) WHERE due_at IS NOT NULL;

CREATE TABLE turns (
    arrival INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    chat TEXT NOT NULL REFERENCES chats (id),
    account TEXT NOT NULL,
    sender TEXT NOT NULL,
    route TEXT NOT NULL,
    text TEXT NOT NULL,
    prompt TEXT NOT NULL,
    attachments TEXT NOT NULL,
    images TEXT NOT NULL DEFAULT '[]',
    forced_tool TEXT,
    open BOOLEAN NOT NULL,
    position BIGINT NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at DOUBLE PRECISION NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
CREATE INDEX turns_history ON turns (chat, position);
CREATE INDEX turns_open ON turns (chat, arrival) WHERE open;
CREATE INDEX turns_open_by_account ON turns (account) WHERE open;
CREATE INDEX turns_age ON turns (created_at);

CREATE TABLE replies (
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,
    extra TEXT NOT NULL,
    PRIMARY KEY (turn, number)
);

CREATE TABLE calls (
    arrival INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    turn TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    reply INTEGER NOT NULL,
    chat TEXT NOT NULL,
    requester TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    state TEXT NOT NULL CHECK (
        state IN ('waiting', 'ready', 'running', 'done', 'failed', 'denied', 'expired', 'withdrawn', 'unknown')
    ),
    result TEXT NOT NULL,
    needed INTEGER NOT NULL,
    repeatable BOOLEAN NOT NULL,
    fingerprint TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    due_at DOUBLE PRECISION NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,
    decided_by TEXT NOT NULL,
    decided_at DOUBLE PRECISION NOT NULL
);
CREATE INDEX calls_of_reply ON calls (turn, reply);
CREATE INDEX calls_unsettled ON calls (chat, arrival) WHERE state IN ('waiting', 'ready', 'running');
CREATE INDEX calls_waiting ON calls (arrival) WHERE state = 'waiting';
CREATE INDEX calls_waiting_by_requester ON calls (requester, arrival) WHERE state = 'waiting';

CREATE TABLE votes (
    call TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    account TEXT NOT NULL,
    name TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (call, account)
);

-- No foreign key: a card's last edit may still be in the outbox when its call is erased.
CREATE TABLE cards (
    id TEXT PRIMARY KEY,
    call TEXT NOT NULL,
    route TEXT NOT NULL,
    language TEXT NOT NULL,
    can_decide BOOLEAN NOT NULL,
    can_cancel BOOLEAN NOT NULL,
    undelivered BOOLEAN NOT NULL DEFAULT FALSE,
    ref TEXT NOT NULL DEFAULT ''
);
CREATE INDEX cards_of_call ON cards (call);
CREATE INDEX cards_by_ref ON cards (ref);

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    route TEXT NOT NULL,
    body TEXT NOT NULL,
    parts_sent INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at DOUBLE PRECISION NOT NULL DEFAULT 0
);
CREATE INDEX outbox_of_chat ON outbox (chat, id);

CREATE TABLE previews (chat TEXT PRIMARY KEY, ref TEXT NOT NULL);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at DOUBLE PRECISION NOT NULL,
    event TEXT NOT NULL,
    actor TEXT NOT NULL,
    requester TEXT NOT NULL,
    chat TEXT NOT NULL,
    tool TEXT NOT NULL,
    call TEXT NOT NULL,
    detail TEXT NOT NULL
);

-- A row here says that the store is a copy, and when it was made (NULL if nobody knows). A live store has none.
CREATE TABLE copied (at DOUBLE PRECISION);

CREATE TABLE seen (id TEXT PRIMARY KEY, at DOUBLE PRECISION NOT NULL);
CREATE INDEX seen_age ON seen (at);

CREATE TABLE moved_rooms (room TEXT PRIMARY KEY, first_room TEXT NOT NULL);

CREATE TABLE people (
    account TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    language TEXT NOT NULL,
    access TEXT NOT NULL DEFAULT 'none' CHECK (access IN ('none', 'granted', 'revoked')),
    access_request TEXT NOT NULL DEFAULT ''
);

CREATE TABLE usage (account TEXT NOT NULL, day INTEGER NOT NULL, tokens BIGINT NOT NULL, PRIMARY KEY (account, day));

CREATE TABLE reminders (
    id TEXT PRIMARY KEY,
    chat TEXT NOT NULL,
    platform TEXT NOT NULL,
    route TEXT NOT NULL,
    owner TEXT NOT NULL,
    text TEXT NOT NULL,
    first TEXT NOT NULL,
    timezone TEXT NOT NULL,
    every_days INTEGER NOT NULL,
    due_at DOUBLE PRECISION NOT NULL
);
CREATE INDEX reminders_of_chat ON reminders (chat, due_at);
CREATE INDEX reminders_due ON reminders (platform, due_at);
