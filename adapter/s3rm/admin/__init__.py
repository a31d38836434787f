"""The `s3rm` commands. The server never imports this package."""
