-- Format 1 had people (id, revision, record_key), and one row of records for each. The bulky
-- records are not read, so a damaged one is carried over as it is. The codes are left empty, and
-- the first search rebuilds them.
INSERT INTO keys SELECT revision, id, record_key FROM people ORDER BY revision;
INSERT INTO enrollments SELECT revision, 1, 'standing', id, '' FROM people ORDER BY revision;
INSERT INTO persons SELECT revision, id, revision, 1, '', '' FROM people ORDER BY revision;
INSERT INTO persons SELECT max(number), person, max(number), 0, '', '' FROM audit
    WHERE action = 'erase' AND NOT EXISTS (SELECT 1 FROM people WHERE id = person)
    GROUP BY person;
DROP TABLE people;
