import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { Client } from 'pg';
import { createLog } from '../../src/base/log';
import { Secrets } from '../../src/base/secrets';
import { createStore } from '../../src/store';
import { afterTest, tempFolder } from './cleanup';

/** A store that does not exist yet, removed when the test ends. */
export function freshSqliteUrl() {
    return `sqlite:${join(tempFolder(), 'data', 'effects.db')}`;
}

/** Runs one statement on the server of TEST_POSTGRES_URL, or on another of its databases. */
export async function onPostgres(sql: string, url = process.env.TEST_POSTGRES_URL) {
    if (!url) throw new Error('This test needs TEST_POSTGRES_URL.');
    const client = new Client(url);
    await client.connect();
    return (await client.query(sql).finally(() => client.end())).rows;
}

/** A new database, dropped when the test ends. `options` follow CREATE DATABASE. */
export async function freshPostgresUrl(options = '') {
    const name = `effects_test_${randomBytes(6).toString('hex')}`;
    await onPostgres(`CREATE DATABASE ${name} ${options}`);
    afterTest(() => onPostgres(`DROP DATABASE ${name} WITH (FORCE)`));
    const url = new URL(process.env.TEST_POSTGRES_URL!);
    url.pathname = name;
    return url.href;
}

/** A store that is closed when the test ends, with its log and the lines written to it. */
export function openStore(url = freshSqliteUrl()) {
    const lines: string[] = [];
    const log = createLog('debug', new Secrets(), (line) => lines.push(line));
    const store = createStore(url, log);
    afterTest(() => store.close());
    return { ...store, log, lines };
}
