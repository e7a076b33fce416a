"""archive.db: ingest, search and reading. All of its SQL is in this package."""
