-- A call's title, as JSON, and its money. They are kept so that a list of many calls need not work them out.
ALTER TABLE calls ADD COLUMN title TEXT NOT NULL DEFAULT '{}';
ALTER TABLE calls ADD COLUMN amount TEXT;
ALTER TABLE calls ADD COLUMN currency TEXT;

-- The role that a waiting call was escalated to.
ALTER TABLE calls ADD COLUMN escalated_to TEXT NOT NULL DEFAULT '';

-- A card names the people it waits for. One who has never written is known by the name on their last vote.
CREATE INDEX votes_of_account ON votes (account, at);
