import { type ChildProcess, spawn } from 'node:child_process';
import { systemCodeOf } from '../../base/errors';
import { ExactNumber, numberFrom, type Value } from '../../language/value';
import {
    asText,
    type Changes,
    type Driver,
    type DriverOptions,
    integerOf,
    type SqlSession,
    type Statement,
} from './driver';
import { binaryOf, type Rows, tooLarge } from './rows';
import { type Answer, type Cell, type Result, serveSqlite } from './sqlite-process';

const EXACT_IN_A_DOUBLE = 15;

function toCell(value: Value): Cell {
    // The driver binds every JavaScript number as a real, which a text column would store as "5.0".
    if (typeof value === 'boolean' || Number.isSafeInteger(value)) return BigInt(value as boolean | number);
    if (typeof value === 'number') return value;
    if (!(value instanceof ExactNumber)) return asText(value);
    const { digits } = value;
    return (
        integerOf(digits, 64) ?? (digits.replace(/e.*|\D/gi, '').length <= EXACT_IN_A_DOUBLE ? Number(digits) : digits)
    );
}

function fromCell(cell: NonNullable<Cell>): Value {
    if (typeof cell === 'object') return binaryOf(cell);
    return typeof cell === 'string' ? cell : (numberFrom(String(cell)) ?? String(cell));
}

/**
 * SQLite in a process of its own. The driver blocks until a statement ends and has no way to interrupt one,
 * not even in a worker thread, so only this keeps the worker answering and makes the timeout real.
 */
class SqliteSession implements SqlSession {
    public isOpen = true;
    private readonly child: ChildProcess;
    private pending: { resolve: (result: Result) => void; reject: (error: Error) => void } | undefined;

    public constructor(private readonly options: DriverOptions) {
        const source = `(${serveSqlite.toString()})(...${JSON.stringify([require.resolve('better-sqlite3'), options])})`;
        // Detached, so that Ctrl-C lets the worker finish its calls. It ends by itself when the worker does.
        this.child = spawn(process.execPath, ['-e', source], {
            stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
            serialization: 'advanced',
            env: { ...process.env, NODE_OPTIONS: '' },
            detached: true,
            windowsHide: true,
        });
        this.child.on('message', (answer: Answer) => {
            if (!('code' in answer)) this.pending?.resolve(answer);
            else
                this.pending?.reject(
                    answer.code === 'TOO_LARGE' ? tooLarge(options.mostBytes) : Object.assign(new Error(), answer),
                );
        });
        const lost = (error: Error): void => {
            this.isOpen = false;
            this.pending?.reject(error);
        };
        this.child.on('error', lost).on('exit', () => lost(new Error('the SQLite process ended')));
    }

    public connect(): Promise<void> {
        return Promise.resolve();
    }

    public async begin(): Promise<void> {
        if (!this.options.readOnly) await this.ask('BEGIN IMMEDIATE');
    }

    public async run({ text, values }: Statement, rows: Rows): Promise<Changes> {
        const result = await this.ask(text, (values as Value[]).map(toCell));
        const columns = result.columns.map((name) => ({ name, convert: fromCell }));
        for (const cells of result.rows) rows.add(columns, cells);
        return { rowCount: result.changes };
    }

    public async end(how: string): Promise<void> {
        if (!this.options.readOnly) await this.ask(how);
    }

    public close(): void {
        this.isOpen = false;
        if (this.pending !== undefined) this.child.kill('SIGKILL');
        else if (this.child.connected) this.child.disconnect();
    }

    private ask(text: string, values: Cell[] = []): Promise<Result> {
        return new Promise<Result>((resolve, reject) => {
            if (!this.isOpen) throw new Error('the SQLite process ended');
            this.pending = { resolve, reject };
            this.child.send({ text, values });
        }).finally(() => (this.pending = undefined));
    }
}

function statusOf(error: unknown): number | undefined {
    const [prefix, kind] = systemCodeOf(error)?.split('_') ?? [];
    if (prefix !== 'SQLITE' || kind === 'IOERR') return undefined;
    if (kind === 'BUSY' || kind === 'LOCKED' || kind === 'FULL') return 503;
    return kind === 'CONSTRAINT' ? 409 : 400;
}

export function sqliteDriver(options: DriverOptions): Driver {
    return {
        size: options.readOnly ? 2 : 1,
        isTransactional: true,
        create: () => new SqliteSession(options),
        statusOf,
    };
}
