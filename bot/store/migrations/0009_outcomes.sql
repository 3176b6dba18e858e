-- An audited call whose outcome is unknown is unresolved until someone says whether it took effect.
ALTER TABLE calls ADD COLUMN unresolved BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE calls ADD COLUMN resolved_by TEXT NOT NULL DEFAULT '';
UPDATE calls SET unresolved = TRUE
WHERE state = 'unknown' AND EXISTS (SELECT 1 FROM audit WHERE audit.call = calls.id AND event = 'unknown');
CREATE INDEX calls_unresolved ON calls (tool) WHERE unresolved;

-- Those that were erased are rebuilt from the audit trail when the store is opened.
CREATE TABLE erased_unknowns (call TEXT NOT NULL);
INSERT INTO erased_unknowns SELECT DISTINCT call FROM audit
WHERE event = 'unknown' AND NOT EXISTS (SELECT 1 FROM calls WHERE calls.id = audit.call);

-- The finished cards of all those calls are forgotten, so that their approvers get new ones, which can resolve them.
DELETE FROM cards WHERE call IN (SELECT call FROM audit WHERE event = 'unknown')
AND NOT EXISTS (SELECT 1 FROM outbox WHERE body LIKE '%' || cards.id || '%');

ALTER TABLE calls ADD COLUMN was_valid BOOLEAN NOT NULL DEFAULT TRUE;
UPDATE calls SET was_valid = FALSE
WHERE state = 'failed' AND fingerprint = '' AND attempts = 0 AND NOT EXISTS (SELECT 1 FROM audit WHERE audit.call = calls.id);

ALTER TABLE calls ADD COLUMN idempotent BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE calls ADD COLUMN checks INTEGER NOT NULL DEFAULT 0;

-- Format 1 queued a card as a notice with its text. It becomes a card that is worded when it is sent.
UPDATE outbox SET parts_sent = 0, body = (
    SELECT '{"card":"' || cards.id || '","kind":"card"}' FROM cards
    WHERE outbox.body LIKE '%"card":"' || cards.id || '","kind":"notice"}'
)
WHERE body NOT LIKE '%"card":"","kind":"notice"}'
AND EXISTS (SELECT 1 FROM cards WHERE outbox.body LIKE '%"card":"' || cards.id || '","kind":"notice"}');
DELETE FROM outbox WHERE body LIKE '%"card":"________________________","kind":"notice"}';

-- How many of an account's requests of each kind have come to nothing in the hour from `since`.
CREATE TABLE fruitless (
    account TEXT NOT NULL,
    kind TEXT NOT NULL,
    since DOUBLE PRECISION NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (account, kind)
);

-- After a restore, access that was granted on request is suspended until an admin confirms it.
ALTER TABLE people ADD COLUMN suspended BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX audit_restores ON audit (at) WHERE event = 'restored';

-- When a bot last served a platform with an open turn, or a key with a ready call. And the turns that lay open with none.
CREATE TABLE heartbeats (served TEXT PRIMARY KEY, at DOUBLE PRECISION NOT NULL);
ALTER TABLE turns ADD COLUMN left_open BOOLEAN NOT NULL DEFAULT FALSE;

-- A digest of an MCP call as its client wrote it, before defaults were filled in, and until when its outcome is being sent.
ALTER TABLE requests ADD COLUMN asked_key TEXT;
CREATE INDEX requests_of_asked_key ON requests (asked_key) WHERE asked_key IS NOT NULL;
ALTER TABLE requests ADD COLUMN handing_until DOUBLE PRECISION NOT NULL DEFAULT 0;
