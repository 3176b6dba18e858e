-- What the bot has told a chat by itself, until the chat's next turn passes it on to the model.
CREATE TABLE told (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    account TEXT NOT NULL,
    text TEXT NOT NULL,
    outside_text BOOLEAN NOT NULL
);
CREATE INDEX told_of_chat ON told (chat, id);

-- Whether the model had read outside text when it worded a reminder. Of earlier ones that is not known.
ALTER TABLE reminders ADD COLUMN outside_text BOOLEAN NOT NULL DEFAULT TRUE;

-- A run of a scheduled task, for whose answer nobody waits.
ALTER TABLE turns ADD COLUMN scheduled BOOLEAN NOT NULL DEFAULT FALSE;
