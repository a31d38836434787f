-- Every table is derived from pages and revisions; maintenance/rebuildDerived.php refills them.

-- One row for each page in the namespace; only the first three columns are set for an unsound one.
CREATE TABLE IF NOT EXISTS /*_*/s3rm_lesson (
	sl_id BLOB NOT NULL,
	sl_revision INTEGER NOT NULL,
	sl_sound INTEGER NOT NULL,
	sl_title BLOB NOT NULL,
	sl_confidence BLOB NOT NULL,
	sl_origin BLOB NOT NULL,
	sl_author BLOB NOT NULL,
	sl_updated BLOB NOT NULL,
	sl_evidence_count INTEGER NOT NULL,
	sl_contradicted INTEGER NOT NULL,
	sl_unbacked INTEGER NOT NULL,
	PRIMARY KEY (sl_id)
);
CREATE INDEX IF NOT EXISTS sl_updated ON /*_*/s3rm_lesson (sl_updated, sl_revision);

-- The relations of sound Lessons.
CREATE TABLE IF NOT EXISTS /*_*/s3rm_relation (
	sr_from BLOB NOT NULL,
	sr_relation BLOB NOT NULL,
	sr_to BLOB NOT NULL,
	sr_note BLOB NOT NULL,
	PRIMARY KEY (sr_from, sr_relation, sr_to)
);
CREATE INDEX IF NOT EXISTS sr_to ON /*_*/s3rm_relation (sr_to);

-- Where each operation record is.
CREATE TABLE IF NOT EXISTS /*_*/s3rm_operation (
	so_operation BLOB NOT NULL,
	so_lesson BLOB NOT NULL,
	so_unnamed INTEGER NOT NULL,
	so_kind BLOB NOT NULL,
	so_digest BLOB NOT NULL,
	so_revision INTEGER NOT NULL,
	PRIMARY KEY (so_operation, so_lesson)
);
CREATE INDEX IF NOT EXISTS so_lesson ON /*_*/s3rm_operation (so_lesson);

-- The change feed.
CREATE TABLE IF NOT EXISTS /*_*/s3rm_change (
	sc_number INTEGER NOT NULL,
	sc_nonce BLOB NOT NULL,
	sc_lesson BLOB NOT NULL,
	PRIMARY KEY (sc_number)
);

-- The last number given to a change.
CREATE TABLE IF NOT EXISTS /*_*/s3rm_counter (
	sn_id INTEGER NOT NULL,
	sn_value INTEGER NOT NULL,
	PRIMARY KEY (sn_id)
);
