import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';

const CLI = join(__dirname, '../dist/cli/main.js');
const RESOURCES = 100;
const RUNS = 3;
const REPORT_CPU = `process.on('exit', () => require('fs').writeSync(3, JSON.stringify(process.cpuUsage())));`;

/** Five operations for each resource, whose schema has 15 fields and refers to the next one. */
function description() {
    const [paths, schemas]: Record<string, object>[] = [{}, {}];
    const ref = (index: number) => ({ $ref: `#/components/schemas/Thing${index % RESOURCES}` });
    for (let index = 0; index < RESOURCES; index++) {
        const fields = Array.from({ length: 13 }, (_, field) => [
            `field${field}`,
            { type: field % 3 ? 'string' : 'integer', description: `Field ${field} of the thing.` },
        ]);
        const properties = {
            ...Object.fromEntries(fields),
            state: { type: 'string', enum: ['open', 'closed'] },
            next: ref(index + 1),
        };
        schemas![`Thing${index}`] = { type: 'object', required: ['field0'], properties };
        const content = { 'application/json': { schema: ref(index) } };
        const operation = (verb: string, more = {}) => ({
            operationId: `${verb}Thing${index}`,
            summary: `Does ${verb} on thing ${index}.`,
            responses: { 200: { description: 'Done.', content }, 404: { description: 'Not found.' } },
            ...more,
        });
        const filters = ['q', 'sort', 'page', 'since'].map((name) => ({
            name,
            in: 'query',
            schema: { type: 'string' },
        }));
        paths![`/things${index}`] = {
            get: operation('list', { parameters: filters }),
            post: operation('create', { requestBody: { content } }),
        };
        paths![`/things${index}/{id}`] = {
            parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'integer' } }],
            get: operation('get'),
            put: operation('replace', { requestBody: { content } }),
            delete: operation('delete'),
        };
    }
    const components = { schemas, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } };
    return {
        openapi: '3.0.3',
        info: { title: 'Things' },
        servers: [{ url: 'https://things.example' }],
        security: [{ token: [] }],
        paths,
        components,
    };
}

/** The median of several runs of the command, which must say `expected`. */
function time(cwd: string, args: string[], expected: string) {
    const runs = Array.from({ length: RUNS }, () => {
        const start = performance.now();
        const { stdout, stderr, output } = spawnSync(process.execPath, ['-r', './cpu.js', CLI, ...args], {
            cwd,
            encoding: 'utf8',
            maxBuffer: 2 ** 28,
            stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
        });
        const seconds = (performance.now() - start) / 1000;
        if (!stderr.includes(expected)) throw new Error(stderr);
        const { user, system } = JSON.parse(output[3]!);
        return { stdout, seconds, cpu: (user + system) / 1e6 };
    });
    return runs.sort((left, right) => left.seconds - right.seconds)[RUNS >> 1]!;
}

function result(name: string, { seconds, cpu }: { seconds: number; cpu: number }, limit: number) {
    return {
        name,
        figure: `${seconds.toFixed(2)} s (CPU ${cpu.toFixed(2)} s)`,
        target: `under ${limit} s`,
        holds: seconds < limit,
    };
}

export async function run(): Promise<{ name: string; figure: string; target: string; holds: boolean }[]> {
    const folder = mkdtempSync(join(tmpdir(), 'effects-'));
    try {
        writeFileSync(join(folder, 'cpu.js'), REPORT_CPU);
        writeFileSync(join(folder, 'api.json'), JSON.stringify(description(), null, 2));
        writeFileSync(join(folder, 'api.yaml'), stringify(description(), { aliasDuplicateObjects: false }));
        const [json, yaml] = ['api.json', 'api.yaml'].map((file) =>
            time(folder, ['import', 'openapi', file], 'Imported 500 effects'),
        );
        writeFileSync(join(folder, 'things.json'), json!.stdout);
        const check = time(folder, ['check', '--connectors', 'things.json'], 'No mistakes in 500 nodes');
        return [
            result('Import 500 operations from JSON', json!, 3),
            result('Import 500 operations from YAML', yaml!, 3),
            result('Check the 500 effects', check, 1),
        ];
    } finally {
        rmSync(folder, { recursive: true });
    }
}

if (require.main === module) void run().then(console.table);
