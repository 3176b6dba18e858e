-- What a person has asked the bot to remember. An exposed note was written after the model had read outside text.
CREATE TABLE notes (
    arrival INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    account TEXT NOT NULL,
    text TEXT NOT NULL,
    exposed BOOLEAN NOT NULL
);
CREATE INDEX notes_of_account ON notes (account);
