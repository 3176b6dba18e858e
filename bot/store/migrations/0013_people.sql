-- What the platforms have said about people: user groups' members, and deactivated accounts. It has at most one row.
CREATE TABLE directory (version TEXT NOT NULL, body TEXT NOT NULL);

-- Who is enrolled for a second factor. A code counts only if its 30-second step is later than last_step.
CREATE TABLE enrolments (
    account TEXT PRIMARY KEY,
    secret TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    last_step BIGINT NOT NULL,
    wrong_codes INTEGER NOT NULL
);

ALTER TABLE votes ADD COLUMN with_code BOOLEAN NOT NULL DEFAULT FALSE;

-- All that follows the verb in the data of the button that a prompt stands for, such as a grant's duration.
ALTER TABLE prompts ADD COLUMN subject TEXT NOT NULL DEFAULT '';
