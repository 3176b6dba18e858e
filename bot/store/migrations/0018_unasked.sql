-- Whether a message goes to someone who did not ask for it, as a card does. Such messages give way to answers.
ALTER TABLE outbox ADD COLUMN is_unasked BOOLEAN NOT NULL DEFAULT FALSE;
