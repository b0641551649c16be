import { join } from 'node:path';
import { BUSY } from '../steps/support';
import { tempFolder } from '../support/cleanup';
import { startMailbox } from '../support/mailbox';
import { openSqlite } from '../support/sqlite';
import { post, startJob } from './support';

test('SQL and mail are steps that a repeat, a redelivery and a retry after an undo do not send again', async () => {
    const file = join(tempFolder({}), 'shop.db');
    openSqlite(file, 'CREATE TABLE holds (id INTEGER PRIMARY KEY AUTOINCREMENT, sku TEXT)').close();
    const sql = (id: string, query: string) => ({
        implementation: { id, arguments: { connection: `sqlite:${file}`, query } },
    });
    const mail = { to: '$(this.email)', subject: 'Order of $(=count(this.lines))', body: 'Thank you.' };
    const { mails, env } = await startMailbox();
    const job = await startJob(
        (url) => ({
            all: sql('Sql.Query', 'SELECT id, sku FROM holds'),
            e: {
                steps: [
                    { id: 'mailed', implementation: { id: 'Mail', arguments: mail } },
                    {
                        id: 'held',
                        forEach: 'this.lines',
                        ...sql('Sql.Execute', 'INSERT INTO holds (sku) VALUES ($(item)) RETURNING id'),
                        undo: sql('Sql.Execute', 'DELETE FROM holds WHERE id = $(held.rows[0].id)'),
                    },
                    { id: 'charged', ...post(`${url}/charge`, {}) },
                    { id: 'rows', effect: 'all' },
                ],
            },
        }),
        { charge: [BUSY, { status: 402 }, { json: {} }] },
        { env },
    );
    const replies = await job.follow('e', { email: 'ann@shop.example', lines: ['a', "b'); --"] });
    for (const { sent } of replies) await job.deliver(sent);
    expect([replies.map(({ code }) => code), (await job.call('all')).json]).toEqual([['1001', '1006'], []]);
    expect((await job.retry(replies[1]!)).json).toEqual([
        { id: 3, sku: 'a' },
        { id: 4, sku: "b'); --" },
    ]);
    expect(mails).toEqual([expect.stringContaining('Subject: Order of 2')]);
});
