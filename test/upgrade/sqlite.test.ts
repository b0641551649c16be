import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { tempFolder } from '../support/cleanup';
import { upgradeContract } from './contract';

upgradeContract('sqlite', async (scripts) => {
    const file = join(tempFolder(), 'effects.db');
    const database = new Sqlite(file);
    // 0.1.0 leaves its file in this mode, which a dump does not record.
    database.pragma('journal_mode = WAL');
    for (const script of scripts) database.exec(script);
    database.close();
    return `sqlite:${file}`;
});
