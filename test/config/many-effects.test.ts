import { join } from 'node:path';
import { effectSchema } from '../../src/config/effect';
import { findConnectorFiles } from '../../src/config/files';
import { readSections } from '../../src/config/sections';
import { Secrets } from '../../src/base/secrets';
import { ROOT } from '../support/cli';
import { problemsOf } from '../support/worker';

// A schema that has run often is compiled.
const OFTEN = 40;

test('an effect reads the same however many like it came before', () => {
    const { documents } = findConnectorFiles(['catalogue', 'connectors'].map((name) => join(ROOT, name)));
    const loading = { environment: {}, secrets: new Secrets(), problems: [], whenUnset: () => 'unset' };
    const entries = readSections(documents, loading).effects.values();
    expect(entries.length).toBeGreaterThan(100);
    const plain = (value: unknown) => JSON.stringify(value, (_, item: unknown) => item ?? String(item));
    for (const { raw, site } of entries) {
        // A copy has run no time yet.
        const schema = effectSchema.clone();
        const readings = Array.from({ length: OFTEN }, () => plain(site.read(schema, raw)));
        expect(readings.at(-1)).toBe(readings[0]);
    }
});

test('a mistake is found in the last of many effects that are alike', () => {
    const effect = (index: number) => ({
        implementation: { id: 'Http.Get', arguments: { url: 'http://127.0.0.1/', timeout: OFTEN - index } },
        outputs: [{ status: [560 + index], match: index < OFTEN ? 'true' : 'ture' }],
    });
    const effects = Object.fromEntries(Array.from({ length: OFTEN + 1 }, (_, index) => [`e${index}`, effect(index)]));
    expect(problemsOf({ effects }).map((problem) => problem.replace(/^\S+ /, ''))).toEqual([
        'Item 1 of "status" must be at most 599.',
        expect.stringContaining('Unknown name "ture".'),
        '"timeout" must be more than 0.',
    ]);
});
