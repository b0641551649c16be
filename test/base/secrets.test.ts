import fc from 'fast-check';
import { Secrets } from '../../src/base/secrets';

test('a secret is masked in every form that a service echoes', () => {
    const secrets = new Secrets();
    const secret = 'p@ss "w/ord" &æ';
    secrets.add(secret, '$(env:KEY)');
    const echoes = [
        secret,
        JSON.stringify(secret),
        encodeURIComponent(secret),
        new URLSearchParams({ k: secret }).toString(),
        Buffer.from(secret).toString('base64'),
    ];
    for (const echo of echoes) expect(secrets.mask(`<${echo}>`)).toMatch(/^<(?:"|k=)?\$\(env:KEY\)["=]*>$/);
});

test('no part of a secret survives, whether secrets overlap or the text is cut', () => {
    const word = fc.stringMatching(/^[a-c]{4,9}$/);
    fc.assert(
        fc.property(
            fc.array(word, { minLength: 1, maxLength: 4 }),
            fc.array(fc.oneof(fc.nat(3), fc.constant(' X '))),
            fc.integer({ min: 2, max: 60 }),
            (words, pieces, limit) => {
                const secrets = new Secrets();
                for (const value of words) secrets.add(value);
                const masked = secrets.mask(
                    pieces.map((piece) => (typeof piece === 'number' ? words[piece % words.length] : piece)).join(''),
                    limit,
                );
                expect(masked).not.toMatch(/[a-c]/);
                expect(masked.length).toBeLessThanOrEqual(limit);
            },
        ),
        { seed: 3, numRuns: 500 },
    );
});

test('old tokens are forgotten, while configured secrets and tokens in use stay masked', () => {
    const secrets = new Secrets();
    secrets.add('configured');
    for (let index = 0; index < 21_000; index++) {
        secrets.addTemporary(`eyJhbGciOiJIUzI1NiJ9.${index}.end`);
        secrets.addTemporary('in-use');
    }
    expect(secrets.mask('configured in-use eyJhbGciOiJIUzI1NiJ9.20999.end eyJhbGciOiJIUzI1NiJ9.0.end')).toBe(
        '*** *** *** eyJhbGciOiJIUzI1NiJ9.0.end',
    );
});

test('forgetting a token leaves a secret masked that has one of its spellings', () => {
    const secrets = new Secrets();
    secrets.addTemporary('a b c');
    secrets.add('YSBiIGM');
    for (let index = 0; index < 20_000; index++) secrets.addTemporary(`token-${index}`);
    expect(secrets.mask('a b c, YSBiIGM')).toBe('a b c, ***');
});

test('a secret is found under any mix of escapes, and the text around it stays as it was', () => {
    const hex = (code: number, width: number) => code.toString(16).padStart(width, '0');
    const ways = [
        (letter: string) => letter,
        (letter: string) => Buffer.from(letter).toString('hex').replace(/../g, '%$&'),
        (letter: string) => Buffer.from(letter).toString('hex').toUpperCase().replace(/../g, '%25$&'),
        (letter: string) => letter.replace(/[^]/g, (unit) => `\\u${hex(unit.charCodeAt(0), 4)}`),
        (letter: string) => `&#${letter.codePointAt(0)};`,
        (letter: string) => `&#x${hex(letter.codePointAt(0)!, 1)};`,
    ];
    const letters = fc.array(fc.tuple(fc.constantFrom(...'ab1+/ "\'<=æ€😀'), fc.constantFrom(...ways)), {
        minLength: 4,
    });
    fc.assert(
        fc.property(letters, (pairs) => {
            const secrets = new Secrets();
            secrets.add(pairs.map(([letter]) => letter).join(''));
            const echo = pairs.map(([letter, way]) => way(letter)).join('');
            expect(secrets.mask(`%7E&amp;[${echo}]\\n`)).toBe('%7E&amp;[***]\\n');
        }),
        { seed: 5, numRuns: 500 },
    );
});

test('a limit never shows the start of an escaped secret, however much is masked before it', () => {
    const secrets = new Secrets();
    const secret = 'zz/'.repeat(300);
    secrets.add(secret);
    expect(secrets.mask(encodeURIComponent(secret).concat(' ').repeat(100), 2048)).toMatch(/^[* ]+…$/);
});

test('the words of an ordinary variable stay readable', () => {
    const secrets = new Secrets();
    for (const value of ['https://customers.example/inventory', 'accounting@warehouse.example', '/var/documents/a b'])
        secrets.add(value);
    const reason = 'No customers in inventory: ask accounting at the warehouse for %22documents%22.';
    expect(secrets.mask(reason)).toBe(reason);
});
