-- Format 1, seen as the tables of format 2. It had people (id, revision, record_key), and one row
-- of records for each. This goes before a query to read it, and before an INSERT to migrate it.
WITH erasures AS NOT MATERIALIZED (
    SELECT number, person FROM audit AS erasure
    WHERE action = 'erase'
        AND NOT EXISTS (SELECT 1 FROM people WHERE id = erasure.person)
        AND NOT EXISTS (
            SELECT 1 FROM audit
            WHERE person = erasure.person AND action = 'erase' AND number > erasure.number
        )
), keys (slot, id, wrapped) AS NOT MATERIALIZED (
    SELECT revision, id, record_key FROM people
    UNION ALL
    SELECT number, person, '' FROM erasures
), persons (slot, id, revision, standing, digest, details) AS NOT MATERIALIZED (
    SELECT revision, id, revision, CAST(1 AS BIGINT), '',
        coalesce((SELECT details FROM records WHERE records.id = people.id), '')
    FROM people
    UNION ALL
    SELECT number, person, number, 0, '', '' FROM erasures
), enrollments (slot, number, state, record, code) AS NOT MATERIALIZED (
    SELECT revision, CAST(1 AS BIGINT), 'standing', id,
        coalesce((SELECT code FROM records WHERE records.id = people.id), '')
    FROM people
)
