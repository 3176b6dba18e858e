-- A call's title, as JSON, and its money. They are kept so that a list of many calls need not work them out.
ALTER TABLE calls ADD COLUMN title TEXT NOT NULL DEFAULT '{}';
ALTER TABLE calls ADD COLUMN amount TEXT;
ALTER TABLE calls ADD COLUMN currency TEXT;

-- The role that a waiting call was escalated to.
ALTER TABLE calls ADD COLUMN escalated_to TEXT NOT NULL DEFAULT '';
