import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { oneEffect, problemsOf } from '../support/worker';
import type { Received } from '../support/api';
import { httpEffect } from './support';

const uploading = (multipart: unknown) => httpEffect('Post', { multipart }, { parameters: ['v?'] });

async function partsOf({ bytes, headers }: Received) {
    const form = await new Response(bytes, { headers: { 'content-type': headers['content-type']! } }).formData();
    return Promise.all(
        [...form].map(async ([name, part]) =>
            typeof part === 'string' ? [name, part] : [name, part.name, await part.text()],
        ),
    );
}

test('a file may give its content as "content", in text or base64, and a missing one is left out', async () => {
    const { sent } = await uploading({
        a: { fileName: 'a.txt', content: '$(v)', contentType: 'text/plain' },
        b: { filename: 'b.txt', content: 'aGk=', encoding: 'base64' },
        c: { content: 'a JSON part' },
    });
    const others = [
        ['b', 'b.txt', 'hi'],
        ['c', '{"content":"a JSON part"}'],
    ];
    expect(await partsOf(await sent({ v: 'æ' }))).toEqual([['a', 'a.txt', 'æ'], ...others]);
    expect(await partsOf(await sent({}))).toEqual(others);
});

test('a list of named parts is sent in its order', async () => {
    const { sent } = await uploading([
        { name: '2', value: '$(v)' },
        { name: '1', filename: 'a.txt', value: 'text' },
        { name: '2', contentType: 'application/json', content: { filename: '$(v)' } },
    ]);
    expect(await partsOf(await sent({ v: 'x' }))).toEqual([
        ['2', 'x'],
        ['1', 'a.txt', 'text'],
        ['2', '{"filename":"x"}'],
    ]);
});

test("a fixed path is read for each message, and a message's own path never is", async () => {
    const { sent, refusal, worker } = await uploading({ terms: { path: 'terms.txt' }, other: '$(v)' });
    const path = join(worker.folder, 'terms.txt');
    expect(await refusal()).toContain('does not exist');
    for (const text of ['first', 'second']) {
        writeFileSync(path, text);
        expect(await partsOf(await sent({ v: { filename: 'a', path } }))).toEqual([
            ['terms', 'terms.txt', text],
            ['other', JSON.stringify({ filename: 'a', path })],
        ]);
    }
});

test.each([
    [{ f: { filename: 'a', data: '$(v)' } }, 'A file needs one of'],
    [{ f: { filename: 'a', content: 'b', mime: 'c' } }, 'no "mime"'],
    [{ f: { filename: 'a', content: 'b', encoding: 'hex' } }, '"base64" or "utf8"'],
    [{ f: { path: 'files/$(v)' } }, 'cannot depend on $(v)'],
    [{ f: { path: 'gone.pdf' } }, 'gone.pdf does not exist'],
    [[{ value: 'a' }], '"name" is missing'],
])('%j is reported at load', (multipart, problem) => {
    const config = oneEffect('Http.Post', { url: 'https://api.example', multipart }, { parameters: ['v'] });
    expect(problemsOf(config)).toEqual([expect.stringContaining(problem)]);
});
