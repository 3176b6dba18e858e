-- Which words of a turn are its sender's own. Of earlier turns that is not known.
ALTER TABLE turns ADD COLUMN own_words TEXT NOT NULL DEFAULT '';
ALTER TABLE turns ADD COLUMN outside_text BOOLEAN NOT NULL DEFAULT TRUE;

-- What was written in a thread up to this time has been passed to the model, or lies before a reset.
ALTER TABLE chats ADD COLUMN thread_read_until DOUBLE PRECISION NOT NULL DEFAULT 0;
UPDATE chats SET thread_read_until = COALESCE((SELECT MAX(created_at) FROM turns WHERE chat = chats.id), 0);

-- A turn that stands for /forget, and is open until the chat's files are gone.
ALTER TABLE turns ADD COLUMN erases_files BOOLEAN NOT NULL DEFAULT FALSE;

-- On whose behalf a message is sent. People take turns in a chat's queue.
ALTER TABLE outbox ADD COLUMN account TEXT NOT NULL DEFAULT '';

-- A call has an origin, which need not be a turn, and verdicts. SQLite cannot drop a foreign key, so the table is made anew.
CREATE TABLE new_calls (
    arrival INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    origin_kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    batch INTEGER NOT NULL,
    chat TEXT NOT NULL,
    requester TEXT NOT NULL,
    route TEXT NOT NULL,
    sender TEXT NOT NULL,
    message TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    state TEXT NOT NULL CHECK (
        state IN ('waiting', 'ready', 'running', 'done', 'failed', 'denied', 'expired', 'withdrawn', 'unknown')
    ),
    result TEXT NOT NULL,
    tool_approvals INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    latest TEXT NOT NULL,
    repeatable BOOLEAN NOT NULL,
    abandoned BOOLEAN NOT NULL DEFAULT FALSE,
    attempts INTEGER NOT NULL,
    created_at DOUBLE PRECISION NOT NULL,
    due_at DOUBLE PRECISION NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,
    decided_by TEXT NOT NULL,
    decided_at DOUBLE PRECISION NOT NULL
);

-- A request for access had a turn that never asked the model. Format 1's fingerprint was of a tool's whole schema.
INSERT INTO new_calls (
    id, origin_kind, origin, batch, chat, requester, route, sender, message, tool, arguments, fingerprint, state, result,
    tool_approvals, verdict, latest, repeatable, abandoned, attempts, created_at, due_at, expires_at, decided_by, decided_at
)
SELECT
    calls.id, CASE WHEN turns.position = 0 THEN 'access' ELSE 'turn' END, turns.id, reply, calls.chat, requester,
    route, sender, turns.text, tool, arguments, '', state, result, needed,
    CASE WHEN needed = 0 THEN '{}' ELSE '{"quorums":[[{"role":"admin","count":' || needed || '}]]}' END, '{}',
    repeatable, turns.position > 0 AND NOT turns.open, calls.attempts, created_at, calls.due_at,
    CASE WHEN needed = 0 THEN created_at + 86400 ELSE expires_at END, decided_by, decided_at
FROM calls JOIN turns ON turns.id = calls.turn
ORDER BY calls.arrival;
UPDATE new_calls SET latest = verdict;

CREATE TABLE new_votes (
    call TEXT NOT NULL REFERENCES new_calls (id) ON DELETE CASCADE,
    account TEXT NOT NULL,
    name TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (call, account)
);
INSERT INTO new_votes SELECT call, account, name, at FROM votes;

DROP TABLE votes;
DROP TABLE calls;
ALTER TABLE new_calls RENAME TO calls;
ALTER TABLE new_votes RENAME TO votes;
DELETE FROM turns WHERE id IN (SELECT origin FROM calls WHERE origin_kind = 'access');

CREATE INDEX calls_of_origin ON calls (origin, batch);
CREATE INDEX calls_unsettled ON calls (chat, arrival) WHERE state IN ('waiting', 'ready', 'running');
CREATE INDEX calls_waiting ON calls (arrival) WHERE state = 'waiting';
CREATE INDEX calls_waiting_by_requester ON calls (requester, arrival) WHERE state = 'waiting';
CREATE INDEX calls_without_turn ON calls (created_at) WHERE origin_kind <> 'turn';
