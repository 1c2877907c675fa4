-- The tables of format 1 that remain. Each later file adds to those before it.
-- Every BYTEA but a signature is encrypted.

-- One row.
CREATE TABLE ninelight (
    format     BIGINT NOT NULL,
    key_check  BYTEA NOT NULL, -- opens under the right key
    audit_head BYTEA NOT NULL  -- the number and signature of the last audit entry
);

-- The bulk of each enrollment. The most read columns come first, as SQLite reaches a column by
-- passing over those before it.
CREATE TABLE records (
    id       TEXT NOT NULL PRIMARY KEY, -- a tab and a receipt; or, from format 1, the person's id
    details  BYTEA NOT NULL,
    code     BYTEA NOT NULL,            -- format 1 only
    template BYTEA NOT NULL,
    portrait BYTEA NOT NULL,
    pictures BYTEA NOT NULL
);

CREATE TABLE audit (
    number    BIGINT NOT NULL PRIMARY KEY,
    time      TEXT NOT NULL,
    account   TEXT NOT NULL,
    booth     TEXT NOT NULL,
    action    TEXT NOT NULL,
    person    TEXT NOT NULL,
    detail    TEXT NOT NULL,
    reason    BYTEA NOT NULL, -- an operator's words, under the person's key
    signature BYTEA NOT NULL
);

CREATE INDEX audit_by_person ON audit (person);
