-- How a turn ended, and when. Of earlier turns that is not known.
ALTER TABLE turns ADD COLUMN outcome TEXT NOT NULL DEFAULT '';
ALTER TABLE turns ADD COLUMN ended_at DOUBLE PRECISION;

-- none, daily, weekly, weekdays or monthly. For a task, a cron expression.
ALTER TABLE reminders ADD COLUMN repeat TEXT NOT NULL DEFAULT 'none';
UPDATE reminders SET repeat = CASE every_days WHEN 1 THEN 'daily' WHEN 7 THEN 'weekly' ELSE 'none' END;
ALTER TABLE reminders DROP COLUMN every_days;

-- A task is a reminder that starts a turn. `run` is the latest such turn, until its end has been counted.
ALTER TABLE reminders ADD COLUMN task TEXT;
ALTER TABLE reminders ADD COLUMN run TEXT;
ALTER TABLE reminders ADD COLUMN failures INTEGER NOT NULL DEFAULT 0;
ALTER TABLE reminders ADD COLUMN paused BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX reminders_running ON reminders (platform) WHERE run IS NOT NULL;
