import { randomInt } from 'node:crypto';
import type { Database, SqlValue, Statement } from './types';

/** A row that is changed only if it is still as it was read. */
export interface Versioned {
    readonly key: string;
    readonly version: number;
}

export type ChangeOf<Row> = Partial<Omit<Row, keyof Versioned>>;

/** Random, so that a row which was deleted and made again never looks unchanged. */
export const newVersion = (): number => randomInt(2 ** 47);

const columnOf = (field: string): string => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** The statements of a table whose columns are the fields of `Row`. */
export class VersionedTable<Row extends Versioned> {
    private readonly insert: string;
    /** By the fields that they change. */
    private readonly updates = new Map<string, string>();

    public constructor(
        public readonly name: string,
        private readonly fields: readonly (keyof Row & string)[],
    ) {
        this.insert = `INSERT INTO ${name} (${fields.map(columnOf).join(', ')})
            VALUES (${fields.map((_, index) => `$${index + 1}`).join(', ')}) ON CONFLICT DO NOTHING`;
    }

    public select(fields: readonly string[] = this.fields): string {
        return `SELECT ${fields.map((field) => `${columnOf(field)} AS "${field}"`).join(', ')} FROM ${this.name}`;
    }

    public insertion(row: Row): Statement {
        return { sql: this.insert, values: this.fields.map((field) => row[field] as SqlValue) };
    }

    public removal({ key, version }: Versioned): Statement {
        return { sql: `DELETE FROM ${this.name} WHERE key = $1 AND version = $2`, values: [key, version] };
    }

    public alteration({ key, version }: Versioned, change: ChangeOf<Row>): Statement {
        const fields = Object.keys(change);
        let sql = this.updates.get(fields.join());
        if (sql === undefined) {
            const columns = fields.map((field, index) => `${columnOf(field)} = $${index + 3}`);
            sql = `UPDATE ${this.name} SET version = version + 1, ${columns.join(', ')} WHERE key = $1 AND version = $2`;
            this.updates.set(fields.join(), sql);
        }
        return { sql, values: [key, version, ...(Object.values(change) as SqlValue[])] };
    }
}

/** False when another writer came first. */
export async function apply(database: Database, { sql, values }: Statement): Promise<boolean> {
    return (await database.change(sql, values)) > 0;
}
