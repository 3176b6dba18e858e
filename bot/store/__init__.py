"""All SQL. A query is a plain function of a transaction, written to run on SQLite and on PostgreSQL."""
