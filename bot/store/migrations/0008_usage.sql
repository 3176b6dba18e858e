-- A row for each request to a model, as its price depends on the model, its size and its time. It outlives its turn.
CREATE TABLE new_usage (
    turn TEXT NOT NULL,
    id TEXT NOT NULL,
    account TEXT NOT NULL,
    day INTEGER NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    tokens BIGINT NOT NULL,
    host TEXT NOT NULL DEFAULT '',
    model TEXT NOT NULL DEFAULT '',
    input BIGINT NOT NULL DEFAULT 0,
    cached BIGINT NOT NULL DEFAULT 0,
    seconds DOUBLE PRECISION NOT NULL DEFAULT 0,
    PRIMARY KEY (turn, id)
);
INSERT INTO new_usage (turn, id, account, day, at, tokens)
SELECT '', account || ' ' || day, account, day, day * 86400.0, tokens FROM usage;
DROP TABLE usage;
ALTER TABLE new_usage RENAME TO usage;
CREATE INDEX usage_of_day ON usage (day, account);

-- What /model chose.
ALTER TABLE chats ADD COLUMN model TEXT NOT NULL DEFAULT '';

-- For `countersign show`: why a turn failed, when a call last started, and when anything else last happened to it.
ALTER TABLE turns ADD COLUMN error TEXT NOT NULL DEFAULT '';
ALTER TABLE calls ADD COLUMN started_at DOUBLE PRECISION;
ALTER TABLE calls ADD COLUMN changed_at DOUBLE PRECISION;
