-- Which words of a turn are its sender's own. Of earlier turns that is not known.
ALTER TABLE turns ADD COLUMN own_words TEXT NOT NULL DEFAULT '';
ALTER TABLE turns ADD COLUMN outside_text BOOLEAN NOT NULL DEFAULT TRUE;

-- What was written in a thread up to this time has been passed to the model, or lies before a reset.
ALTER TABLE chats ADD COLUMN thread_read_until DOUBLE PRECISION NOT NULL DEFAULT 0;
UPDATE chats SET thread_read_until = COALESCE((SELECT MAX(created_at) FROM turns WHERE chat = chats.id), 0);
