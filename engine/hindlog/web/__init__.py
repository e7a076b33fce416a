"""The archive in a browser: Datasette, read-only, on loopback and behind a sign-in link."""
