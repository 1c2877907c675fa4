-- The tables that format 2 adds. Each database also makes keys (slot, id, wrapped), which holds
-- each person's key under the office's, in the way that it can best wipe.

-- One row.
CREATE TABLE settings (sealed BYTEA NOT NULL);
INSERT INTO settings VALUES ('');

-- Each id of which anything was ever kept. An erasure leaves the row, empty.
CREATE TABLE persons (
    slot     BIGINT NOT NULL PRIMARY KEY, -- the first revision; it orders the narrow tables alike
    id       TEXT NOT NULL UNIQUE,
    revision BIGINT NOT NULL UNIQUE,      -- the audit entry that last changed anything of theirs
    standing BIGINT NOT NULL,             -- how many enrollments stand
    digest   TEXT NOT NULL,               -- signs the revision, the enrollments and the cases
    details  BYTEA NOT NULL               -- a copy of the newest standing enrollment's
);

CREATE INDEX persons_enrolled ON persons (slot) WHERE standing > 0;

CREATE TABLE enrollments (
    slot   BIGINT NOT NULL,
    number BIGINT NOT NULL, -- from 1, within the person
    state  TEXT NOT NULL,   -- standing, withdrawn, held or refused
    record TEXT NOT NULL,   -- records.id
    code   BYTEA NOT NULL,
    PRIMARY KEY (slot, number)
);

CREATE TABLE cases (
    number       BIGINT NOT NULL PRIMARY KEY, -- the audit entry that opened it
    id           TEXT NOT NULL,
    other        TEXT NOT NULL,
    kind         TEXT NOT NULL,
    state        TEXT NOT NULL,
    score        TEXT NOT NULL,
    opened       TEXT NOT NULL,
    booth        TEXT NOT NULL,
    record       TEXT NOT NULL,
    other_record TEXT NOT NULL, -- empty once the other person is erased
    fingerprint  TEXT NOT NULL, -- tells the same capture when it is submitted again
    decision     BYTEA NOT NULL
);

CREATE INDEX cases_by_id ON cases (id);
CREATE INDEX cases_by_other ON cases (other);
CREATE INDEX cases_by_state ON cases (state);

-- The latest ticket of each id.
CREATE TABLE queue (
    id        TEXT NOT NULL PRIMARY KEY,
    number    BIGINT NOT NULL, -- the audit entry that added it
    added     TEXT NOT NULL,
    name      BYTEA NOT NULL,
    booth     TEXT NOT NULL,   -- empty for any
    outcome   TEXT NOT NULL,   -- empty until it is finished
    called_by TEXT NOT NULL,
    claim     TEXT NOT NULL,
    lease     BIGINT NOT NULL  -- when the claim lapses, in milliseconds since 1970
);

CREATE INDEX queue_by_outcome ON queue (outcome, number);

-- For the report. No id is kept.
CREATE TABLE visits (
    number       BIGINT NOT NULL PRIMARY KEY,
    time         TEXT NOT NULL,
    booth        TEXT NOT NULL,
    refusals     TEXT NOT NULL,  -- causes, separated by spaces
    retakes      BIGINT NOT NULL,
    milliseconds BIGINT NOT NULL -- from start to saved, or -1
);

CREATE INDEX visits_by_time ON visits (time);

CREATE TABLE booths (
    name       TEXT NOT NULL PRIMARY KEY,
    seen       TEXT NOT NULL,
    calibrated TEXT NOT NULL
);

CREATE INDEX audit_by_time ON audit (time);
