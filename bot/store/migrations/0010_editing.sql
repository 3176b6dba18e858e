-- The messages that ask for a reply about a call, on a platform that has no forms.
CREATE TABLE prompts (ref TEXT PRIMARY KEY, verb TEXT NOT NULL, call TEXT NOT NULL);
