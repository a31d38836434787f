"""S3 Research Memory: the MCP adapter and the administrator's commands."""

from s3rm import aliases

aliases.install()
