"""Finding and reading notes: as they are, as they were, and in parent vaults."""
