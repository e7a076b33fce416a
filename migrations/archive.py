"""The schema of archive.db. docs/schema.md describes it for people who write SQL."""

from sqlite_utils import Database, Migrations

migrations = Migrations("archive")


@migrations()
def m001_initial(db: Database) -> None:
    db.executescript("""
    CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

    CREATE TABLE sources (path TEXT PRIMARY KEY) WITHOUT ROWID;

    CREATE TABLE pins (project TEXT, session TEXT, PRIMARY KEY (project, session)) WITHOUT ROWID;

    CREATE TABLE folders (path TEXT PRIMARY KEY, modified INTEGER, near_root INTEGER) WITHOUT ROWID;

    CREATE TABLE logs (
        id INTEGER PRIMARY KEY,
        path TEXT NOT NULL UNIQUE,
        session_id INTEGER,
        signature TEXT,  -- NULL until the log has been read to its end
        modified INTEGER,
        size INTEGER,
        progress INTEGER,
        names_others INTEGER,
        problems TEXT    -- a JSON list
    );
    CREATE INDEX logs_by_time ON logs (modified);
    CREATE INDEX logs_naming_others ON logs (path) WHERE names_others;
    CREATE INDEX logs_by_session ON logs (session_id);

    CREATE TABLE cursors (log_id INTEGER PRIMARY KEY, cursor BLOB);

    CREATE TABLE sessions (
        id INTEGER PRIMARY KEY,
        session TEXT,
        agent TEXT,
        incarnation TEXT,
        title TEXT,
        title_source TEXT,
        title_rank INTEGER DEFAULT -1,
        project TEXT,
        parent TEXT,
        relation TEXT,
        playthrough TEXT,
        character TEXT,
        created INTEGER,
        updated INTEGER,
        inherited_below INTEGER,
        generation INTEGER,
        length INTEGER,
        path TEXT,
        keeps_dropped_text INTEGER,
        renumbered INTEGER DEFAULT 0,
        staged INTEGER   -- a second reading of a known session, hidden until the two are merged
    );
    CREATE INDEX sessions_by_name ON sessions (session);

    -- An id is session_id * 2^32 + seq, which keeps a session's rows together without an index.
    CREATE TABLE events (
        id INTEGER PRIMARY KEY,
        session_id INTEGER AS ((id + 2147483648) >> 32),
        seq INTEGER AS (id - (((id + 2147483648) >> 32) << 32)),
        type TEXT,
        role TEXT,
        time INTEGER,
        message_id TEXT,
        surface TEXT,
        reason TEXT,
        replaced_by INTEGER,
        caption TEXT
    );

    CREATE TABLE parts (
        event_id INTEGER,
        position INTEGER,
        kind TEXT,
        tool TEXT,
        call_id TEXT,
        text_id INTEGER,
        PRIMARY KEY (event_id, position)
    ) WITHOUT ROWID;
    CREATE INDEX parts_by_text ON parts (text_id);

    -- The low two bits of an id are the text's class, so that a query can weigh it without a join.
    CREATE TABLE texts (id INTEGER PRIMARY KEY, hash BLOB, body);
    CREATE INDEX texts_by_hash ON texts (hash);

    CREATE VIRTUAL TABLE texts_fts USING fts5 (tokens, content='', tokenize='porter ascii');
    INSERT INTO texts_fts (texts_fts, rank)
        VALUES ('hashsize', 33554432), ('automerge', 16), ('crisismerge', 64), ('pgsz', 16000);

    CREATE TABLE spans (
        event_id INTEGER,
        entered INTEGER,
        position INTEGER,
        departed INTEGER,
        reason TEXT,
        replaced_by INTEGER,
        PRIMARY KEY (event_id, entered)
    ) WITHOUT ROWID;

    CREATE TABLE requests (
        id INTEGER PRIMARY KEY,
        session_id INTEGER AS (id >> 32),
        seq INTEGER AS (id & 4294967295),
        purpose TEXT,
        cut INTEGER,
        model TEXT,
        header INTEGER,
        members TEXT,
        note TEXT,
        response_id TEXT,
        input_tokens INTEGER,
        cached_tokens INTEGER,
        output_tokens INTEGER
    );
    CREATE INDEX requests_by_response ON requests (response_id) WHERE response_id IS NOT NULL;

    CREATE TABLE secrets (placeholder TEXT PRIMARY KEY, original TEXT) WITHOUT ROWID;
    INSERT INTO secrets VALUES ('salt', hex(randomblob(16)));

    -- Tombstones. The hashes are salted, so they recognise what was forgotten without holding it.
    CREATE TABLE forgotten_sessions (hash BLOB PRIMARY KEY, kept_from INTEGER) WITHOUT ROWID;
    CREATE TABLE forgotten_texts (
        hash BLOB PRIMARY KEY, length INTEGER, anchor BLOB, anchor_offset INTEGER
    ) WITHOUT ROWID;

    CREATE VIEW messages AS
    SELECT s.session, s.title, s.agent, s.project, e.seq, e.type, e.role,
           datetime(e.time / 1000, 'unixepoch', 'localtime') AS time, e.surface, e.reason, e.replaced_by,
           e.seq >= 0 AND e.seq < s.inherited_below AS inherited,
           p.kind, p.tool, p.text_id, (SELECT unpack(body) FROM texts WHERE id = p.text_id) AS text
    FROM sessions s
    CROSS JOIN events e ON e.id BETWEEN (s.id << 32) - 2147483648 AND (s.id << 32) + 2147483647
    CROSS JOIN parts p ON p.event_id = e.id
    WHERE NOT s.staged AND p.kind != 'tools';

    -- Forks copy responses, so each is counted only in the session that had it first.
    CREATE VIEW usage AS
    SELECT s.id AS session_id, s.session, s.title, s.agent, s.project, r.seq, r.purpose, r.model,
           r.input_tokens, r.cached_tokens, r.output_tokens
    FROM sessions s
    CROSS JOIN requests r ON r.id BETWEEN (s.id << 32) + s.inherited_below AND (s.id << 32) + 2147483647
    WHERE NOT s.staged AND (r.response_id IS NULL OR NOT EXISTS (
        SELECT 1 FROM requests other JOIN sessions o ON o.id = other.session_id
        WHERE other.response_id = r.response_id AND other.id != r.id AND other.seq >= o.inherited_below
          AND NOT o.staged AND (o.created, o.updated, o.session) < (s.created, s.updated, s.session)
    ));

    PRAGMA user_version = 1;
    """)
