"""The schema of steward.db. Times are epoch milliseconds."""

from sqlite_utils import Database, Migrations

migrations = Migrations("steward")


@migrations()
def m001_initial(db: Database) -> None:
    db.executescript("""
    CREATE TABLE proposals (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        created INTEGER NOT NULL,
        resolved INTEGER,
        status TEXT NOT NULL,
        source TEXT NOT NULL,
        summary TEXT NOT NULL,
        reason TEXT,
        session TEXT,
        project TEXT,
        error TEXT,
        automatic INTEGER NOT NULL DEFAULT 0,
        slim INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX proposals_by_status ON proposals (status);

    CREATE TABLE operations (
        proposal_id INTEGER NOT NULL REFERENCES proposals ON DELETE CASCADE,
        position INTEGER NOT NULL,
        op TEXT NOT NULL,
        file TEXT NOT NULL,       -- JSON
        entry_id TEXT NOT NULL,
        before TEXT NOT NULL,     -- the text that the reviewer sees
        after TEXT,
        survivors TEXT NOT NULL,  -- JSON: entries that say the same, one of which must remain
        found TEXT,               -- what stood in the entry's place when the proposal went stale
        heading TEXT NOT NULL,
        PRIMARY KEY (proposal_id, position)
    );

    -- A row is written before its file is. While `unfinished`, the next command takes the change back.
    CREATE TABLE backups (
        id INTEGER PRIMARY KEY,
        proposal_id INTEGER NOT NULL REFERENCES proposals ON DELETE CASCADE,
        file TEXT NOT NULL,
        before BLOB,
        after BLOB,
        unfinished INTEGER NOT NULL
    );
    CREATE INDEX backups_by_proposal ON backups (proposal_id);
    CREATE INDEX backups_unfinished ON backups (id) WHERE unfinished;

    -- Outlives its proposal, because it may be the only copy.
    CREATE TABLE removed (
        id INTEGER PRIMARY KEY,
        proposal_id INTEGER NOT NULL,
        time INTEGER NOT NULL,
        op TEXT NOT NULL,
        target TEXT NOT NULL,
        project TEXT,
        session TEXT,
        text TEXT NOT NULL,
        reason TEXT NOT NULL
    );

    CREATE TABLE events (
        id INTEGER PRIMARY KEY,
        time INTEGER NOT NULL,
        proposal_id INTEGER,
        status TEXT NOT NULL,
        target TEXT,
        op TEXT,
        summary TEXT,
        error TEXT,
        operations INTEGER
    );

    CREATE TABLE baselines (path TEXT PRIMARY KEY, entries INTEGER NOT NULL, bytes INTEGER NOT NULL);

    -- When each live file last had a clean-up applied or declared complete.
    CREATE TABLE sweeps (path TEXT PRIMARY KEY, time INTEGER NOT NULL);

    CREATE TABLE rounds (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        started INTEGER NOT NULL,
        active INTEGER NOT NULL,
        ended INTEGER,
        reason TEXT,
        audit_calls INTEGER NOT NULL DEFAULT 0,
        audit_tokens INTEGER NOT NULL DEFAULT 0,
        propose_calls INTEGER NOT NULL DEFAULT 0,
        propose_tokens INTEGER NOT NULL DEFAULT 0,
        proposals INTEGER NOT NULL DEFAULT 0,
        operations INTEGER NOT NULL DEFAULT 0,
        applied INTEGER NOT NULL DEFAULT 0,
        failed INTEGER NOT NULL DEFAULT 0
    );

    PRAGMA user_version = 1;
    """)
