-- What a program said of its request: for whom it asks, how long it waits, and whether it will report.
ALTER TABLE calls ADD COLUMN terms TEXT NOT NULL DEFAULT '{}';

-- A result as an MCP client gets it, where that is more than the text in `calls`. It is kept for a day.
ALTER TABLE requests ADD COLUMN whole_result TEXT;
CREATE INDEX requests_with_whole_result ON requests (call) WHERE whole_result IS NOT NULL;
