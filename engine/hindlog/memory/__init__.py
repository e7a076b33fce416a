"""Memory files: reading, auditing, and changing them through proposals. All of steward.db's SQL."""
