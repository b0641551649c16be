import { messageOf } from '../base/errors';
import type { Log } from '../base/log';
import { NOW } from './driver';
import type { Database, Statement } from './types';

const BATCH = 200;
const INTERVAL_MS = 60_000;

export type PruneTask = (now: number) => Promise<void>;

/** Deletes the rows that fit `where` from a table by its primary `key`, in batches that let other writes in. */
export async function deleteInBatches(database: Database, table: string, where: Statement, key = 'key'): Promise<void> {
    // The condition is checked again, for a row that another replica changes meanwhile. IS TRUE keeps that second
    // check from being chosen as the way to find the rows.
    const sql = `DELETE FROM ${table} WHERE (${key}) IN (SELECT ${key} FROM ${table} WHERE ${where.sql} LIMIT ${BATCH})
        AND (${where.sql}) IS TRUE`;
    while ((await database.change(sql, where.values)) === BATCH);
}

/** Runs its tasks once a minute, without creating the store or keeping the process alive. */
export class Pruner {
    private readonly tasks: PruneTask[] = [];
    private readonly timer = setInterval(() => void this.run(), INTERVAL_MS).unref();
    private running: Promise<void> | undefined;
    private isStopped = false;

    public constructor(
        private readonly database: Database,
        private readonly log: Log,
    ) {}

    public add(task: PruneTask): void {
        this.tasks.push(task);
    }

    public run(): Promise<void> {
        return (this.running ??= this.runTasks()
            .catch(this.report)
            .finally(() => (this.running = undefined)));
    }

    public stop(): void {
        this.isStopped = true;
        clearInterval(this.timer);
    }

    private async runTasks(): Promise<void> {
        if (!(await this.database.exists())) return;
        for (const { now } of await this.database.read<{ now: number }>(`SELECT ${NOW} AS now`)) {
            for (const task of this.tasks) await task(now).catch(this.report);
        }
    }

    private readonly report = (error: unknown): void => {
        if (!this.isStopped) this.log.warn('Old records were not pruned this time.', { reason: messageOf(error) });
    };
}
