-- Gives each table made in this transaction the owner and the grants that the audit trail has, so
-- that every booth's role can still work after a migration, whichever role made it.
DO $$
DECLARE
    model pg_class := (SELECT pg_class FROM pg_class WHERE oid = 'audit'::regclass);
    made regclass;
    grantee text;
    privilege text;
BEGIN
    FOR made IN
        SELECT oid FROM pg_class
        WHERE relkind IN ('r', 'p') AND relnamespace = model.relnamespace
            AND xmin = pg_current_xact_id()::xid
            AND relname NOT IN ('ninelight', 'records', 'audit')
    LOOP
        EXECUTE format('ALTER TABLE %s OWNER TO %s', made, model.relowner::regrole);
        FOR grantee, privilege IN
            SELECT CASE acl.grantee WHEN 0 THEN 'PUBLIC' ELSE acl.grantee::regrole::text END,
                CASE privilege_type WHEN 'INSERT' THEN 'INSERT, UPDATE, DELETE' ELSE privilege_type END
            FROM aclexplode(model.relacl) AS acl
        LOOP
            EXECUTE format('GRANT %s ON %s TO %s', privilege, made, grantee);
        END LOOP;
    END LOOP;
END $$;
