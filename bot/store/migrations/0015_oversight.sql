-- The reports that were asked for, and are not made yet.
CREATE TABLE reports (
    chat TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    route TEXT NOT NULL,
    reader TEXT NOT NULL,
    since DOUBLE PRECISION,
    until DOUBLE PRECISION,
    attempts INTEGER NOT NULL
);

-- The Home tabs that people have opened. Each shows a page of their list as it stood at an entry of the audit trail.
CREATE TABLE home_tabs (
    account TEXT PRIMARY KEY,
    platform TEXT NOT NULL,
    reader TEXT NOT NULL,
    page INTEGER NOT NULL,
    used_at DOUBLE PRECISION NOT NULL,
    digest TEXT NOT NULL DEFAULT '',
    last_entry BIGINT NOT NULL DEFAULT -1,
    due_at DOUBLE PRECISION NOT NULL DEFAULT 0
);
CREATE INDEX home_tabs_due ON home_tabs (platform, due_at);
