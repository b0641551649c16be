import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { oneEffect, startEffects } from '../support/worker';

const samples = join(process.env.SHARED_DIR!, 'samples/csv-spectrum');

test.each(readdirSync(join(samples, 'csvs')))('%s reads as its JSON says', async (name) => {
    const { call } = await startEffects(oneEffect('Csv.Lookup', { file: join(samples, 'csvs', name) }));
    expect((await call('e')).json).toEqual(
        JSON.parse(readFileSync(join(samples, 'json', name.replace(/csv$/, 'json')), 'utf8')),
    );
});
