-- The messages that ask for a reply about a call, on a platform that has no forms.
CREATE TABLE prompts (ref TEXT PRIMARY KEY, verb TEXT NOT NULL, call TEXT NOT NULL);

-- The edits that led to a call and the one that is being checked, both as JSON, and the call that took its place.
ALTER TABLE calls ADD COLUMN edits TEXT NOT NULL DEFAULT '[]';
ALTER TABLE calls ADD COLUMN pending_edit TEXT NOT NULL DEFAULT 'null';
ALTER TABLE calls ADD COLUMN replaced_by TEXT NOT NULL DEFAULT '';
