import type { QueryError } from 'mysql2';

type Send = (sql: string) => Promise<unknown>;
export type Warning = [level: string, code: number, message: string];

const [NOT_ROLLED_BACK, DEADLOCK] = [1196, 1213];
const SAVEPOINT = 'orchesty_effects';
/** These cannot commit halfway: their triggers and functions may not. */
const SINGLE = /^[\s(]*(?:INSERT|UPDATE|DELETE|REPLACE|SELECT|WITH|CREATE|ALTER|DROP|TRUNCATE|RENAME)\b/i;
/** The session's counts of all statements but those that are known not to end a transaction. */
const COUNTS = `SHOW SESSION STATUS WHERE Variable_name LIKE 'Com%' AND Value <> '0' AND Variable_name NOT REGEXP
    '^Com_(select|insert|update|delete|replace|do|call|compound|stmt|show|set_option|(re)?signal|get_diag|.*savepoint)'`;

/** Rolls a failed statement back, and says whether that left nothing of it. */
export type Undo = (error: unknown) => Promise<boolean>;

/** Comes before a write. A procedure may commit by itself, and a MyISAM or Aria table knows no rollback. */
export async function prepareUndo(send: Send, code: string): Promise<Undo> {
    const counts = async (): Promise<string> => JSON.stringify(await send(COUNTS));
    const isRolledBack = async (): Promise<boolean> =>
        ((await send('SHOW WARNINGS')) as Warning[]).every(([, warning]) => warning !== NOT_ROLLED_BACK);
    const countsBefore = SINGLE.test(code) ? undefined : await send(`SAVEPOINT ${SAVEPOINT}`).then(counts);

    const isUncommitted = async (error: unknown): Promise<boolean> => {
        if (countsBefore === undefined) return true;
        // A commit removes the savepoint, but so does a deadlock.
        if ((error as Partial<QueryError>).errno === DEADLOCK) return (await counts()) === countsBefore;
        return send(`RELEASE SAVEPOINT ${SAVEPOINT}`).then(
            () => true,
            () => false,
        );
    };
    return async (error) => {
        // After a deadlock the server has rolled back by itself, and has warned then.
        const isClean = (await isRolledBack()) && (await isUncommitted(error));
        await send('ROLLBACK');
        return isClean && isRolledBack();
    };
}
