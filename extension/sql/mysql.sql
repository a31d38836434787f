-- Every table is derived from pages and revisions; maintenance/rebuildDerived.php refills them.

-- One row for each page in the namespace; only the first three columns are set for an unsound one.
CREATE TABLE IF NOT EXISTS /*_*/s3rm_lesson (
	sl_id VARBINARY(255) NOT NULL,
	sl_revision BIGINT UNSIGNED NOT NULL,
	sl_sound TINYINT UNSIGNED NOT NULL,
	sl_title VARBINARY(800) NOT NULL,
	sl_confidence VARBINARY(16) NOT NULL,
	sl_origin VARBINARY(16) NOT NULL,
	sl_author VARBINARY(1020) NOT NULL,
	sl_updated VARBINARY(20) NOT NULL,
	sl_evidence_count BIGINT UNSIGNED NOT NULL,
	sl_contradicted TINYINT UNSIGNED NOT NULL,
	sl_unbacked TINYINT UNSIGNED NOT NULL,
	PRIMARY KEY (sl_id),
	INDEX sl_updated (sl_updated, sl_revision)
) /*$wgDBTableOptions*/;

-- The relations of sound Lessons.
CREATE TABLE IF NOT EXISTS /*_*/s3rm_relation (
	sr_from VARBINARY(255) NOT NULL,
	sr_relation VARBINARY(32) NOT NULL,
	sr_to VARBINARY(255) NOT NULL,
	sr_note VARBINARY(4000) NOT NULL,
	PRIMARY KEY (sr_from, sr_relation, sr_to),
	INDEX sr_to (sr_to)
) /*$wgDBTableOptions*/;

-- Where each operation record is.
CREATE TABLE IF NOT EXISTS /*_*/s3rm_operation (
	so_operation VARBINARY(128) NOT NULL,
	so_lesson VARBINARY(255) NOT NULL,
	so_unnamed TINYINT UNSIGNED NOT NULL,
	so_kind VARBINARY(3) NOT NULL,
	so_digest VARBINARY(22) NOT NULL,
	so_revision BIGINT UNSIGNED NOT NULL,
	PRIMARY KEY (so_operation, so_lesson),
	INDEX so_lesson (so_lesson)
) /*$wgDBTableOptions*/;

-- The change feed.
CREATE TABLE IF NOT EXISTS /*_*/s3rm_change (
	sc_number BIGINT UNSIGNED NOT NULL,
	sc_nonce VARBINARY(12) NOT NULL,
	sc_lesson VARBINARY(255) NOT NULL,
	PRIMARY KEY (sc_number)
) /*$wgDBTableOptions*/;

-- The last number given to a change.
CREATE TABLE IF NOT EXISTS /*_*/s3rm_counter (
	sn_id TINYINT UNSIGNED NOT NULL,
	sn_value BIGINT UNSIGNED NOT NULL,
	PRIMARY KEY (sn_id)
) /*$wgDBTableOptions*/;
