-- A row here says that something was erased at that time, and that SQLite's files are still to be rewritten without it.
CREATE TABLE erasures (at DOUBLE PRECISION NOT NULL);
