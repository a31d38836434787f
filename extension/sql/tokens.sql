-- The named tokens of agents, by their hashes. Like accounts, they are derived from nothing.
CREATE TABLE /*_*/s3rm_token (
	sk_folded VARCHAR(255) NOT NULL,
	sk_name VARCHAR(255) NOT NULL,
	sk_sha256 VARCHAR(64) NOT NULL,
	sk_read_only TINYINT UNSIGNED NOT NULL,
	sk_created VARCHAR(20) NOT NULL,
	PRIMARY KEY (sk_folded)
) /*$wgDBTableOptions*/;
