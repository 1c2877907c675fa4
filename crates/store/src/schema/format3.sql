-- What format 3 adds.

-- Second copies, so that damage to one stops no one.
ALTER TABLE ninelight ADD spare_head BYTEA NOT NULL DEFAULT '';
ALTER TABLE settings ADD spare BYTEA NOT NULL DEFAULT '';

-- What holds for the person and for no one enrollment, such as a legal hold.
ALTER TABLE persons ADD terms BYTEA NOT NULL DEFAULT '';

-- The capture that finished the ticket. Its state is then the ticket's outcome.
ALTER TABLE queue ADD record TEXT NOT NULL DEFAULT '';
UPDATE queue SET record = coalesce((
    SELECT record FROM enrollments WHERE slot = (SELECT slot FROM persons WHERE persons.id = queue.id)
    ORDER BY number DESC LIMIT 1
), '') WHERE outcome IN ('enrolled', 'renewed', 'referred');

-- Whole attempts after the first. A retake is of one light.
ALTER TABLE visits ADD repeats BIGINT NOT NULL DEFAULT 0;

-- What a running booth last said of its devices.
ALTER TABLE booths ADD state TEXT NOT NULL DEFAULT 'offline';
ALTER TABLE booths ADD fault TEXT NOT NULL DEFAULT '';
ALTER TABLE booths ADD faulted TEXT NOT NULL DEFAULT '';

-- Many people's codes or names in one value, for speed. Its key is the row of keys with its slot.
CREATE TABLE snapshots (
    slot   BIGINT NOT NULL PRIMARY KEY, -- negative, so that it is no person's
    made   BIGINT NOT NULL,             -- the last audit entry at the time
    sealed BYTEA NOT NULL
);

-- Files kept with a person, such as recordings.
CREATE TABLE attachments (
    id     TEXT NOT NULL,
    name   TEXT NOT NULL,
    sealed BYTEA NOT NULL,
    PRIMARY KEY (id, name)
);
