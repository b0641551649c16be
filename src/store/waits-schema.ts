export const WAITS_SCHEMA: string[] = [
    // The long texts come last, since SQLite reads a row from its start.
    `CREATE TABLE effects_waits (
        key TEXT NOT NULL PRIMARY KEY, version BIGINT NOT NULL, state TEXT NOT NULL, address TEXT NOT NULL,
        node TEXT NOT NULL, app TEXT NOT NULL, case_id TEXT NOT NULL, is_local INTEGER NOT NULL,
        opened_at BIGINT NOT NULL, deadline BIGINT NOT NULL, expected_at BIGINT, finished_at BIGINT,
        counter BIGINT NOT NULL, started INTEGER NOT NULL, repeats BIGINT NOT NULL,
        ending TEXT, key_hash TEXT, secret TEXT,
        identity TEXT NOT NULL, token TEXT, taker TEXT, resume TEXT, due_at BIGINT, tries BIGINT NOT NULL,
        notes TEXT NOT NULL, failure TEXT, headers TEXT NOT NULL, data TEXT NOT NULL, body TEXT NOT NULL, message TEXT
    )`,
    // One callback URL leads to one wait. It also decides the race between an early callback and its case.
    `CREATE UNIQUE INDEX effects_waits_live ON effects_waits (address) WHERE state IN ('open', 'early')`,
    'CREATE INDEX effects_waits_address ON effects_waits (address, opened_at)',
    'CREATE INDEX effects_waits_due ON effects_waits (is_local, due_at) WHERE due_at IS NOT NULL',
    'CREATE INDEX effects_waits_finished ON effects_waits (finished_at) WHERE finished_at IS NOT NULL',
    // Holds all that listing and counting ask about, so neither reads a message.
    'CREATE INDEX effects_waits_list ON effects_waits (state, opened_at, key, deadline, expected_at, node, case_id)',
];
