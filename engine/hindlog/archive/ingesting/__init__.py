"""From changed logs to committed rows."""
