"""One installation: its folder, settings, secrets, database and accounts."""
