import type { Socket } from 'node:net';
import type * as Mysql from 'mysql2';
import { EffectError, systemCodeOf } from '../../base/errors';
import { parseJson, stringifyJson, toText } from '../../language/json';
import { Binary, numberFrom, type Value } from '../../language/value';
import { asText, type Driver, type DriverOptions, type SqlSession, type Statement, statusOfState } from './driver';
import { binaryOf, type Column, isoTimestamp, ResultError, type Rows } from './rows';

type Raw = string | number | Buffer;

const [FLOAT, BIT, JSON_TYPE] = [4, 16, 245];
const [TRUNCATED, TOO_LONG] = [1292, 1406];
const WITH_OFFSET = /^\d{4}-\d\d-\d\d[T ][\d:.]+[+-](?!00:?00$)\d\d:?\d\d$/;
const NO_ZONE = 'A time for MySQL carries no zone: write it as yyyy-MM-dd HH:mm:ss, in the zone of its column.';
/** DECIMAL in its two forms, and BIGINT. */
const EXACT_TYPES = new Set([0, 8, 246]);
/** TIMESTAMP and DATETIME. */
const TIMESTAMP_TYPES = new Set([7, 12]);

/** A lock wait and too many connections, then the two servers' statement timeouts. */
const STATUSES = new Map([
    [1205, 503],
    [1040, 503],
    [1969, 408],
    [3024, 408],
]);
/** Interrupted, killed, and shutting down. */
const CUT_OFF = new Set([1317, 1927, 1053]);

/** A FLOAT arrives widened: 0.1 as 0.10000000149011612. */
function shortestFloat(value: number): number {
    return (
        [6, 7, 8].map((digits) => Number(value.toPrecision(digits))).find((short) => Math.fround(short) === value) ??
        value
    );
}

function columnOf({ name, columnType = -1, extendedFormat }: Mysql.FieldPacket): Column<Raw> {
    const convert = (raw: Raw): Value => {
        if (columnType === JSON_TYPE || extendedFormat === 'json') return parseJson(raw.toString());
        if (typeof raw === 'number') return columnType === FLOAT ? shortestFloat(raw) : raw;
        if (columnType === BIT) return numberFrom(BigInt(`0x0${raw.toString('hex')}`).toString()) ?? null;
        if (typeof raw !== 'string') return raw instanceof Uint8Array ? binaryOf(raw) : stringifyJson(raw);
        if (EXACT_TYPES.has(columnType)) return numberFrom(raw) ?? raw;
        return TIMESTAMP_TYPES.has(columnType) ? isoTimestamp(raw) : raw;
    };
    return { name, convert };
}

class MysqlSession implements SqlSession {
    public isOpen = true;
    private readonly connection: Mysql.Connection;
    private timeoutMs = 0;
    private fail: ((error: Error) => void) | undefined;

    public constructor(
        mysql: typeof Mysql,
        private readonly options: DriverOptions,
    ) {
        const exact = { dateStrings: true, supportBigNumbers: true, bigNumberStrings: true, jsonStrings: true };
        this.connection = mysql.createConnection({
            uri: options.address,
            ...exact,
            rowsAsArray: true,
            maxPreparedStatements: 100,
            flags: ['-LOCAL_FILES'],
        });
        this.connection.on('error', (error: Error) => {
            this.isOpen = false;
            this.fail?.(error);
        });
    }

    public connect(): Promise<void> {
        return new Promise((resolve, reject) =>
            this.connection.connect((error) => (error ? reject(error) : resolve())),
        );
    }

    public async begin(timeoutMs: number): Promise<void> {
        if (timeoutMs !== this.timeoutMs) {
            // Each server reads its own comment only.
            await this.send(
                `SET /*M! max_statement_time = ${timeoutMs / 1000}, */ /*!50708 max_execution_time = ${Math.ceil(timeoutMs)}, */ autocommit = 1`,
            );
            this.timeoutMs = timeoutMs;
        }
        // For the session, since a statement such as DROP would end a read-only transaction and then run.
        await this.send(this.options.readOnly ? 'SET SESSION TRANSACTION READ ONLY' : 'START TRANSACTION');
    }

    public async run(statement: Statement, rows: Rows): Promise<number> {
        const count = await this.execute(statement, rows);
        // In a comparison MariaDB drops the offset with only a warning, and so picks the wrong rows.
        if (statement.values.some((value) => WITH_OFFSET.test(value instanceof Binary ? '' : toText(value as Value)))) {
            const warnings = (await this.send('SHOW WARNINGS')) as [level: string, code: number, message: string][];
            if (warnings.some(([, code, message]) => code === TRUNCATED && /date|time/i.test(message)))
                throw new ResultError(400, NO_ZONE);
        }
        return count;
    }

    public async end(how: string): Promise<void> {
        if (!this.options.readOnly) await this.send(how);
    }

    public close(): void {
        this.isOpen = false;
        this.connection.destroy();
        // That only half closes the socket, which a silent server would leave open.
        (this.connection as unknown as { stream: Socket }).stream.destroy();
    }

    private execute({ text, values }: Statement, rows: Rows): Promise<number> {
        // As a number, 0 would equal every text that does not start with a digit.
        const bound = (values as Value[]).map((value) => asText(typeof value === 'boolean' ? Number(value) : value));
        let columns: Column<Raw>[] = [];
        let changed = 0;
        return new Promise((resolve, reject) => {
            this.fail = reject;
            this.connection
                .execute(text, bound)
                .on('fields', (fields: Mysql.FieldPacket[] | undefined) => (columns = fields?.map(columnOf) ?? []))
                .on('result', (result: unknown) => {
                    if (Array.isArray(result)) rows.addOr(reject, columns, result as Raw[]);
                    else changed += (result as Mysql.ResultSetHeader).affectedRows;
                })
                .on('error', reject)
                .on('end', () => resolve(changed || rows.records.length));
        });
    }

    private send(sql: string): Promise<unknown> {
        return new Promise((resolve, reject) =>
            this.connection.query(sql, (error, result) => (error ? reject(error) : resolve(result))),
        );
    }
}

function statusOf(error: unknown): number | undefined {
    const { errno = 0, sqlState } = error as Partial<Mysql.QueryError>;
    return STATUSES.get(errno) ?? (!sqlState || CUT_OFF.has(errno) ? undefined : statusOfState(sqlState));
}

function hintFor(error: unknown, { values }: Statement): string | undefined {
    const { errno, message = '' } = error as Partial<Mysql.QueryError>;
    if (errno === TRUNCATED && /\d(?:Z|[+-]\d\d:\d\d)'/.test(message)) return NO_ZONE;
    return errno === TOO_LONG && values.some((value) => typeof value === 'boolean')
        ? 'Values are bound as text, so for a BIT column write $(name) + 0.'
        : undefined;
}

function loadMysql(): typeof Mysql {
    try {
        return require('mysql2') as typeof Mysql;
    } catch (error) {
        if (systemCodeOf(error) !== 'MODULE_NOT_FOUND') throw error;
        throw new EffectError('configuration', 'MySQL and MariaDB need their driver. Run: npm install mysql2');
    }
}

export function mysqlDriver(options: DriverOptions): Driver {
    const mysql = loadMysql();
    // MyISAM tables, procedures and schema changes do not wait for a commit.
    return { size: 10, isTransactional: false, create: () => new MysqlSession(mysql, options), statusOf, hintFor };
}
