"""Search by meaning. The adapter imports it only when a provider is set, to stay small."""
