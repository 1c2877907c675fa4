-- A row for each overwritten key that a write-ahead log may still hold.
CREATE TABLE wipes (part TEXT NOT NULL);
