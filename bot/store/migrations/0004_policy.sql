-- The policy file that every replica judges by. It has at most one row.
CREATE TABLE policy (digest TEXT NOT NULL, text TEXT NOT NULL);

-- What an unsettled call adds to a limit's total. Amounts are decimals as text, which neither database rounds.
CREATE TABLE holds (
    call TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    counter TEXT NOT NULL,
    per TEXT NOT NULL,
    amount TEXT NOT NULL,
    started_at DOUBLE PRECISION,
    PRIMARY KEY (call, counter)
);
CREATE INDEX holds_of_total ON holds (counter, per);

-- The sum of all that had started by each time and took effect. A window's total is the difference of two rows.
CREATE TABLE totals (
    counter TEXT NOT NULL,
    per TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    total TEXT NOT NULL,
    PRIMARY KEY (counter, per, at)
);

CREATE TABLE grants (
    id TEXT PRIMARY KEY,
    chat TEXT NOT NULL,
    tool TEXT NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX grants_of_chat ON grants (chat, tool);

-- Of earlier calls and chats it is not known what the model had read, so they count as exposed.
ALTER TABLE calls ADD COLUMN exposure TEXT NOT NULL DEFAULT '{}';
ALTER TABLE calls ADD COLUMN preview TEXT DEFAULT '';
ALTER TABLE chats ADD COLUMN exposed BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE chats SET exposed = TRUE WHERE position > summary_after OR summary <> '';

-- The cards that one "Approve all" stands for have the same offer.
ALTER TABLE cards ADD COLUMN offer TEXT;
CREATE INDEX cards_of_offer ON cards (offer) WHERE offer IS NOT NULL;

ALTER TABLE audit ADD COLUMN hash TEXT NOT NULL DEFAULT '';
CREATE INDEX audit_of_call ON audit (call, id);

-- SQLite has no SHA-256, so the bot hashes the earlier entries when it opens the store. This row is how far it got.
CREATE TABLE audit_hashed (through BIGINT NOT NULL);
INSERT INTO audit_hashed SELECT 0 FROM audit LIMIT 1;
