import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../support/cli';
import { problemsOf, startEffects } from '../support/worker';

const pages = [
    'README.md',
    'CONTRIBUTING.md',
    ...readdirSync(join(ROOT, 'docs'))
        .filter((name) => name.endsWith('.md'))
        .map((name) => `docs/${name}`),
];
const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const fences = (page: string, language: string) =>
    Array.from(read(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms')), ([, text]) => text!);

// The tutorial's own test runs it step by step.
test.each(pages.filter((page) => fences(page, 'jsonc').length > 0 && page !== 'docs/tutorial.md'))(
    'the configuration in %s loads',
    (page) => {
        const files = Object.fromEntries(
            fences(page, 'jsonc').map((text, index) => [`example-${index + 1}.json`, text]),
        );
        expect(problemsOf({}, { files }).filter((problem) => !problem.includes('Warning:'))).toEqual([]);
    },
);

test.each(pages)('every link in %s leads somewhere', (page) => {
    const anchorsIn = (file: string) =>
        Array.from(read(file).matchAll(/^#+ (.*)/gm), ([, title]) =>
            title!
                .toLowerCase()
                .replace(/[^\w -]/g, '')
                .replaceAll(' ', '-'),
        );
    const prose = read(page).replace(/```.*?```|`[^`\n]*`/gs, '');
    const broken = Array.from(prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)).filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsIn(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
});

test('the README lists every page', () => {
    expect(pages.filter((page) => page.startsWith('docs/') && !read('README.md').includes(`(${page})`))).toEqual([]);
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
