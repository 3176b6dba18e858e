-- For each job, the token of the latest run that has touched the store. Only replicas write here.
CREATE TABLE leases (job TEXT PRIMARY KEY, token BIGINT NOT NULL);
