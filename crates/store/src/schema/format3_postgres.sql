-- Under a publication, a table with no primary key takes no update without this.
ALTER TABLE ninelight REPLICA IDENTITY FULL;
ALTER TABLE settings REPLICA IDENTITY FULL;
ALTER TABLE wipes REPLICA IDENTITY FULL;

-- Ciphertext does not compress.
ALTER TABLE snapshots ALTER sealed SET STORAGE EXTERNAL;
