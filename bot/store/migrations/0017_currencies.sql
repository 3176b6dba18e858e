-- The currencies in which a limit has counted. A call that has none is held to the total of each.
CREATE TABLE limit_currencies (
    counter TEXT NOT NULL,
    currency TEXT NOT NULL,
    PRIMARY KEY (counter, currency)
);
