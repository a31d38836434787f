"""Search by meaning. Imported only when a provider is set, to keep the adapter small."""
