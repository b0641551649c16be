import { Client, DatabaseError, Query, type QueryArrayConfig } from 'pg';
import {
    asText,
    type Changes,
    type Driver,
    type DriverOptions,
    SqlArray,
    type SqlSession,
    type Statement,
    statusOfState,
    valueOf,
} from './driver';
import { withExactBytes } from './postgres-bytes';
import { converterOf } from './postgres-types';
import type { Column, Rows } from './rows';

/** pg's own parsers round numbers and move dates into the worker's time zone. */
const AS_TEXT = { getTypeParser: (): ((text: string) => string) => String };

const SESSION_TIMEOUTS = new Set(['25P03', '25P04']);

class PostgresSession implements SqlSession {
    public isOpen = true;
    private readonly client: Client;

    public constructor(private readonly options: DriverOptions) {
        this.client = new Client({
            connectionString: options.address,
            fallback_application_name: 'orchesty-effects',
            keepAlive: true,
            types: AS_TEXT,
        });
        const lost = (): void => void (this.isOpen = false);
        this.client.on('error', lost).on('end', lost);
    }

    public async connect(): Promise<void> {
        await this.client.connect();
    }

    // Settings are local to the transaction, so that they also hold behind a pooler such as PgBouncer.
    public async begin(timeoutMs: number): Promise<void> {
        const settings = [
            `statement_timeout = ${Math.ceil(timeoutMs)}`,
            'datestyle = ISO',
            'bytea_output = hex',
            'standard_conforming_strings = on',
        ];
        await this.client.query(
            `BEGIN${this.options.readOnly ? ' READ ONLY' : ''}; SET LOCAL ${settings.join('; SET LOCAL ')}`,
        );
    }

    public async run({ text, values }: Statement, rows: Rows): Promise<Changes> {
        const texts = values.map((value) =>
            value instanceof SqlArray ? value.value.map(asText) : asText(valueOf(value)),
        );
        const bound = await withExactBytes(this.client, text, texts);
        // Without the extended protocol, a text with no parameters may hold several statements.
        const query = new Query({ text, values: bound, rowMode: 'array', queryMode: 'extended' } as QueryArrayConfig);
        let columns: Column<string>[] | undefined;
        return new Promise((resolve, reject) => {
            query.on('row', (cells: (string | null)[], result) => {
                columns ??=
                    result?.fields.map(({ name, dataTypeID }) => ({ name, convert: converterOf(dataTypeID) })) ?? [];
                rows.addOr(reject, columns, cells);
            });
            this.client.query(
                query.on('error', reject).on('end', (result) => resolve({ rowCount: result.rowCount ?? 0 })),
            );
        });
    }

    public async end(how: string): Promise<void> {
        await this.client.query(how);
    }

    public close(): void {
        this.isOpen = false;
        void this.client.end();
        this.client.connection.stream.destroy();
    }
}

/** An error that ends the session says nothing of a commit under way. Only a refused login or database is final. */
function statusOfEnding({ code = '', message }: DatabaseError): number | undefined {
    // PgBouncer has one code for everything.
    const fromPooler = code === '08P01' ? message : '';
    if (code.startsWith('28') || /authentication failed|^no such user/.test(fromPooler)) return 401;
    return /^(?:3D|42|22)/.test(code) || fromPooler.startsWith('no such database') ? 400 : undefined;
}

function statusOf(error: unknown): number | undefined {
    if (!(error instanceof DatabaseError)) return undefined;
    const state = error.code ?? '';
    // The severity may be translated, and an older PgBouncer calls its own errors ERROR.
    const endsSession =
        error.severity === 'FATAL' ||
        error.severity === 'PANIC' ||
        SESSION_TIMEOUTS.has(state) ||
        (state === '08P01' && error.routine !== 'exec_bind_message');
    if (endsSession) return statusOfEnding(error);
    if (state === '57014') return 408;
    if (state === '55P03') return 503;
    // A wrong number of parameters is filed under connection errors.
    if (state === '08P01') return 400;
    // The server is short of something, going down or broken, which says nothing of a commit under way.
    return /^(?:53|57|58|XX)/.test(state) ? undefined : statusOfState(state);
}

function hintFor(error: unknown, { sources }: Statement): string | undefined {
    if (!(error instanceof DatabaseError) || (error.code !== '42P18' && error.code !== '42P08')) return undefined;
    const source = sources?.[Number(/\$(\d+)/.exec(error.message)?.[1]) - 1];
    return source && `Give ${source} a type, as in ${source}::text.`;
}

export function postgresDriver(options: DriverOptions): Driver {
    return { size: 10, isTransactional: true, create: () => new PostgresSession(options), statusOf, hintFor };
}
