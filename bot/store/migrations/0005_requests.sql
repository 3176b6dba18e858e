-- What tells a program's retry from a new request. Each value is a digest that includes the key's account.
CREATE TABLE requests (
    call TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    -- Of an action's Idempotency-Key, or of an MCP call's tool and arguments until its outcome has been handed over.
    retry_key TEXT UNIQUE,
    -- Of the Idempotency-Key that an action was started with.
    start_key TEXT,
    -- Of the id of the MCP request that waits for the outcome.
    listener TEXT
);
CREATE INDEX requests_of_listener ON requests (listener) WHERE listener IS NOT NULL;
