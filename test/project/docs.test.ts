import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempFolder } from '../support/cleanup';
import { ROOT, runCli } from '../support/cli';
import { examplesIn } from '../support/page';
import { problemsOf, startEffects } from '../support/worker';

const pages = [
    'README.md',
    'CONTRIBUTING.md',
    ...(readdirSync(join(ROOT, 'docs'), { recursive: true }) as string[])
        .filter((name) => name.endsWith('.md'))
        .map((name) => `docs/${name}`),
];
const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const fences = (page: string, language: string) =>
    Array.from(read(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms')), ([, text]) => text!);

// The tests of the tutorial and the recipes follow them step by step.
const examples = pages
    .filter((page) => !/tutorial|recipes\//.test(page))
    .map((page) => ({ page, files: examplesIn(page) }))
    .filter(({ files }) => Object.keys(files).length > 0);
const hasCases = ({ files }: (typeof examples)[number]) => Object.keys(files).some((name) => name.includes('.test.'));

test.each(examples)('the configuration in $page loads', ({ files }) => {
    expect(problemsOf({}, { files }).filter((problem) => !problem.includes('Warning:'))).toEqual([]);
});

test.each(examples.filter(hasCases))('the test cases in $page pass', async ({ files }) => {
    const { code, stdout } = await runCli(['test', '--connectors', '.'], { cwd: tempFolder(files) });
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining(' 0 failed') });
});

test("the README's connector and job load with no warning", () => {
    const files = examplesIn('README.md');
    expect([Object.keys(files).length, problemsOf({}, { files })]).toEqual([2, []]);
});

function anchorsIn(file: string) {
    return Array.from(read(file).matchAll(/^#+ (.*)/gm), ([, title]) =>
        title!
            .toLowerCase()
            .replace(/[^\w -]/g, '')
            .replaceAll(' ', '-'),
    );
}

test('every link in the installed package leads to one of its files', () => {
    const listing = execFileSync('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], {
        cwd: ROOT,
        maxBuffer: 2 ** 26,
    });
    // npm 12 gives the packages by name, and earlier versions in a list.
    const [{ files }] = Object.values(JSON.parse(String(listing).replace(/^[^]*?^(?=[[{]$)/m, ''))) as [
        { files: { path: string }[] },
    ];
    const packed = files.map(({ path }) => path);
    expect(packed).toEqual(expect.arrayContaining(pages));

    const broken = packed
        .filter((path) => path.endsWith('.md') && !path.startsWith('node_modules/'))
        .flatMap((page) => {
            const prose = read(page).replace(/```.*?```|`[^`\n]*`/gs, '');
            return Array.from(prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g))
                .filter(([, path, anchor]) => {
                    const target = path ? join(dirname(page), path) : page;
                    return !packed.includes(target) || (anchor !== undefined && !anchorsIn(target).includes(anchor));
                })
                .map(([link]) => `${page}: ${link}`);
        });
    expect(broken).toEqual([]);
});

test('the README lists every page', () => {
    expect(pages.filter((page) => page.startsWith('docs/') && !read('README.md').includes(`(${page})`))).toEqual([]);
});

test('every page names the tarball of this version', () => {
    const named = pages.flatMap((page) => read(page).match(/(?<=orchesty-effects-)[\d.]+(?=\.tgz)/g) ?? []);
    expect([...new Set(named)]).toEqual([JSON.parse(read('package.json')).version]);
});

test('the core effect and the process that the docs show in code work', async () => {
    const config = {
        effects: {
            hello: {
                implementation: { id: 'Greeting', arguments: { name: '$(number)', loud: 'true' } },
                parameters: ['number'],
            },
        },
        pipelines: { p: { processes: ['number'], operations: ['hello'] } },
    };
    const files = {
        'greeting.ts': fences('docs/extensions.md', 'ts')[0],
        'number.ts': fences('docs/pipelines.md', 'ts')[0],
    };
    expect((await (await startEffects(config, { files })).call('hello')).json).toEqual({ text: 'HELLO, 1' });
});
