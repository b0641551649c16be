import { asSentence, messageOf, systemCodeOf } from '../../base/errors';
import { failedReply, reply, type Reply } from '../reply';
import { type Progress, SessionPool } from '../sessions';
import type { Connection } from './connection';
import type { Dialect, Driver, DriverOptions, SqlSession, Statement } from './driver';
import { ResultError, Rows } from './rows';

const DRIVERS: Record<Dialect, (options: DriverOptions) => Driver> = {
    sqlite: (options) => (require('./sqlite') as typeof import('./sqlite')).sqliteDriver(options),
    postgres: (options) => (require('./postgres') as typeof import('./postgres')).postgresDriver(options),
    mysql: (options) => (require('./mysql') as typeof import('./mysql')).mysqlDriver(options),
};

/** Runs statements on one database, each in a transaction of its own. */
export class Database {
    private readonly driver: Driver;
    private readonly pool: SessionPool<SqlSession>;

    public constructor(
        { dialect, address, name }: Connection,
        private readonly readOnly: boolean,
        private readonly mostBytes: number,
    ) {
        this.driver = DRIVERS[dialect]({ address, readOnly, mostBytes });
        this.pool = new SessionPool(
            `the database ${name}`,
            this.driver.size,
            () => this.driver.create(),
            (error) => this.refusalOf(error),
        );
    }

    public run(statement: Statement, timeoutMs: number): Promise<Reply> {
        return this.pool.use(timeoutMs, async (session, progress) => {
            await session.begin(timeoutMs);
            try {
                return await this.execute(session, statement, progress);
            } catch (error) {
                const refusal = this.refusalOf(error);
                if (refusal === undefined) throw error;
                if (!(await this.rollBack(session, error)))
                    return failedReply(
                        'unanswered',
                        `The statement failed, and a part of it may not have been undone: ${asSentence(messageOf(error))}`,
                    );
                const hint = this.driver.hintFor?.(error, statement);
                return hint === undefined ? refusal : { ...refusal, reason: `${refusal.reason ?? ''} ${hint}` };
            }
        });
    }

    public close(): void {
        this.pool.close();
    }

    private async execute(session: SqlSession, statement: Statement, progress: Progress): Promise<Reply> {
        const rows = new Rows(this.mostBytes);
        progress.hasLeft = this.readOnly || !this.driver.isTransactional;
        const changes = await session.run(statement, rows);
        progress.hasLeft = true;
        await session.end(this.readOnly ? 'ROLLBACK' : 'COMMIT');
        return reply(200, this.readOnly ? rows.records : { ...changes, rows: rows.records });
    }

    /** False when some of the statement may have stayed. */
    private async rollBack(session: SqlSession, error: unknown): Promise<boolean> {
        try {
            if (session.undo !== undefined) return await session.undo(error);
            // The rest of an oversized result is still on its way, and only closing stops it.
            if (error instanceof ResultError) session.close();
            else await session.end('ROLLBACK');
            return true;
        } catch {
            session.close();
            return session.undo === undefined;
        }
    }

    private refusalOf(error: unknown): Reply | undefined {
        if (error instanceof ResultError) return { ...reply(error.status, ''), reason: error.message };
        const status = this.driver.statusOf(error);
        if (status === undefined) return undefined;
        const message = messageOf(error);
        if (status === 503 || status === 408)
            return failedReply('unsent', `The database gave up on the statement: ${message}.`, status);
        return {
            ...reply(status, { code: systemCodeOf(error) ?? null, message }),
            reason: 'The database refused the call.',
        };
    }
}
