-- Fails if a table or a column is gone, which would otherwise pass for damage to every row.
SELECT slot, id, wrapped FROM keys LIMIT 0;
SELECT slot, id, revision, standing, digest, details, terms FROM persons LIMIT 0;
SELECT slot, number, state, record, code FROM enrollments LIMIT 0;
SELECT id, details, code, template, portrait, pictures FROM records LIMIT 0;
SELECT number, id, other, kind, state, score, opened, booth, record, other_record, fingerprint, decision
    FROM cases LIMIT 0;
SELECT number, time, account, booth, action, person, detail, reason, signature FROM audit LIMIT 0;
SELECT id, number, added, name, booth, outcome, record, called_by, claim, lease FROM queue LIMIT 0;
SELECT number, time, booth, refusals, retakes, repeats, milliseconds FROM visits LIMIT 0;
SELECT name, seen, calibrated, state, fault, faulted FROM booths LIMIT 0;
