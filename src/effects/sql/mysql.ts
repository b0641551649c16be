import type { Socket } from 'node:net';
import type * as Mysql from 'mysql2';
import { EffectError, systemCodeOf } from '../../base/errors';
import { parseJson, plainText, stringifyJson } from '../../language/json';
import { Binary, numberFrom, type Value } from '../../language/value';
import {
    asText,
    type Bound,
    type Changes,
    type Driver,
    type DriverOptions,
    integerOf,
    SqlNumber,
    type SqlSession,
    type Statement,
    statusOfState,
    valueOf,
} from './driver';
import { prepareUndo, type Undo, type Warning } from './mysql-undo';
import { binaryOf, type Column, isoTimestamp, ResultError, type Rows } from './rows';

type Raw = string | number | Buffer;

const [FLOAT, BIT, JSON_TYPE] = [4, 16, 245];
const [TRUNCATED, TOO_LONG] = [1292, 1406];
const WITH_OFFSET = /^\d{4}-\d\d-\d\d[T ][\d:.]+[+-](?!00:?00$)\d\d:?\d\d$/;
const NO_ZONE = 'A time for MySQL carries no zone: write it as yyyy-MM-dd HH:mm:ss, in the zone of its column.';
const TEXT_AS_NUMBER = /^Truncated incorrect (?:DOUBLE|DECIMAL) value/;
const NOT_A_NUMBER = "The statement takes text for a number. To compare a value as text, put it in quotes: '$(name)'.";
/** A DECIMAL has 65 digits, and in MySQL at most 30 of them after the point. */
const [MAX_WHOLE_DIGITS, MAX_SCALE] = [35, 30];
/** DECIMAL in its two forms, and BIGINT. */
const EXACT_TYPES = new Set([0, 8, 246]);
/** TIMESTAMP and DATETIME. */
const TIMESTAMP_TYPES = new Set([7, 12]);

/** A lock that is held, a row that has changed, and limits on connections, threads, statements and transactions. */
const BUSY = new Set([1205, 3572, 1020, 1040, 1203, 1226, 1135, 1461, 1637]);
/** The two servers' statement timeouts. */
const TIMED_OUT = new Set([1969, 3024]);
/** Interrupted, killed, shutting down, idle too long, failed within a commit; then a proxy that has lost its server. */
const CUT_OFF = new Set([1317, 1927, 1053, 4031, 1180, 2002, 2003, 2006, 2013, 9001]);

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

/** The driver would send a JavaScript number as a DOUBLE, in which 0.3 - 0.1 is less than 0.2. */
function parameterOf({ TypedParameter }: typeof Mysql, bound: Bound): Mysql.ExecuteValues {
    const value = valueOf(bound);
    const text = asText(typeof value === 'boolean' ? Number(value) : value);
    if (!(bound instanceof SqlNumber) || typeof text !== 'string') return text;
    const integer = integerOf(text, 64);
    if (integer !== undefined) return TypedParameter.BIGINT(integer);
    const [, whole = '', fraction = '', exponent = 0] = /(\d+)(?:\.(\d+))?(?:e(.+))?/i.exec(text) ?? [];
    const fits = whole.length + Number(exponent) <= MAX_WHOLE_DIGITS && fraction.length - Number(exponent) <= MAX_SCALE;
    return fits ? TypedParameter.NEWDECIMAL(text) : Number(text);
}

class MysqlSession implements SqlSession {
    public isOpen = true;
    public undo: Undo | undefined;
    private readonly connection: Mysql.Connection;
    private timeoutMs = 0;
    private fail: ((error: Error) => void) | undefined;

    public constructor(
        private readonly mysql: typeof Mysql,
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

    public async run(statement: Statement, rows: Rows): Promise<Changes> {
        this.undo = undefined;
        if (!this.options.readOnly) this.undo = await prepareUndo((sql) => this.send(sql), statement.code);
        const { mayHaveWarned, ...changes } = await this.execute(statement, rows);
        if (mayHaveWarned) await this.checkConversions(statement);
        return changes;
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

    /** In a comparison the server drops an offset, or takes a word for 0, with only a warning, and picks wrong rows. */
    private async checkConversions({ values }: Statement): Promise<void> {
        const hasOffset = values.some(
            (value) => !(value instanceof Binary) && WITH_OFFSET.test(plainText(valueOf(value))),
        );
        const hasNumber = values.some((value) => value instanceof SqlNumber);
        if (!hasOffset && !hasNumber) return;
        for (const [, code, message] of (await this.send('SHOW WARNINGS')) as Warning[]) {
            if (code !== TRUNCATED) continue;
            if (hasNumber && TEXT_AS_NUMBER.test(message)) throw new ResultError(400, NOT_A_NUMBER);
            if (hasOffset && /date|time/i.test(message)) throw new ResultError(400, NO_ZONE);
        }
    }

    private execute({ text, values }: Statement, rows: Rows): Promise<Changes & { mayHaveWarned: boolean }> {
        const bound = values.map((value) => parameterOf(this.mysql, value));
        let columns: Column<Raw>[] = [];
        let changed = 0;
        let header: Mysql.ResultSetHeader | undefined;
        let unusable: Error | undefined;
        return new Promise((resolve, reject) => {
            this.fail = reject;
            // A write's result is read to its end, so that the session can then tell what a rollback undoes.
            const giveUp = this.options.readOnly ? reject : (error: Error): void => void (unusable = error);
            this.connection
                .execute(text, bound)
                .on('fields', (fields: Mysql.FieldPacket[] | undefined) => (columns = fields?.map(columnOf) ?? []))
                .on('result', (result: unknown) => {
                    if (Array.isArray(result)) rows.addOr(giveUp, columns, result as Raw[]);
                    else {
                        header = result as Mysql.ResultSetHeader;
                        changed += header.affectedRows;
                    }
                })
                .on('error', reject)
                .on('end', () => {
                    if (unusable !== undefined) reject(unusable);
                    else
                        resolve({
                            rowCount: changed || rows.records.length,
                            ...(header?.insertId ? { insertId: numberFrom(String(header.insertId)) } : {}),
                            mayHaveWarned: header?.warningStatus !== 0,
                        });
                });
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
    if (BUSY.has(errno)) return 503;
    if (TIMED_OUT.has(errno)) return 408;
    return !sqlState || CUT_OFF.has(errno) ? undefined : statusOfState(sqlState);
}

function hintFor(error: unknown, { values }: Statement): string | undefined {
    const { errno, message = '' } = error as Partial<Mysql.QueryError>;
    if (errno === TRUNCATED && /\d(?:Z|[+-]\d\d:\d\d)'/.test(message)) return NO_ZONE;
    if (TEXT_AS_NUMBER.test(message) && values.some((value) => value instanceof SqlNumber)) return NOT_A_NUMBER;
    return errno === TOO_LONG && values.some((value) => typeof value === 'boolean')
        ? 'A value for a column is bound as text, so for a BIT column write $(name) + 0.'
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
