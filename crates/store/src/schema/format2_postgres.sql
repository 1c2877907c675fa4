-- What format 2 needs on PostgreSQL alone.

-- An overwritten row stays in its table's file until that is rewritten. With the keys spread over
-- many partitions, an erasure rewrites a small one.
CREATE TABLE keys (slot BIGINT NOT NULL PRIMARY KEY, id TEXT NOT NULL, wrapped BYTEA NOT NULL)
    PARTITION BY HASH (slot);
ALTER TABLE keys ALTER id SET STORAGE PLAIN, ALTER wrapped SET STORAGE PLAIN;

DO $$ BEGIN
    FOR part IN 0..31 LOOP
        EXECUTE format(
            'CREATE TABLE keys_%1$s PARTITION OF keys FOR VALUES WITH (MODULUS 32, REMAINDER %1$s)',
            part);
    END LOOP;
END $$;

-- The planner would otherwise keep a sample of the keys.
ALTER TABLE keys ALTER wrapped SET STATISTICS 0;

-- The partitions that still hold an overwritten key.
CREATE TABLE wipes (part TEXT NOT NULL);
