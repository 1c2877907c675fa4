-- What format 2 needs on SQLite alone.

-- Rows are only appended, or overwritten at the same length. SQLite then never moves one, so
-- overwriting a key leaves no stale copy in another page.
CREATE TABLE keys (slot BIGINT NOT NULL PRIMARY KEY, id TEXT NOT NULL, wrapped BYTEA NOT NULL);
