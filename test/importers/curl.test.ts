import { tempFolder } from '../support/cleanup';
import { runCli } from '../support/cli';
import { problemsOf } from '../support/worker';
import { connect, formDataOf, fromCurl } from './support';

const URL = 'https://shop.example';
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const send = async (command: string, message = {}, env = {}) =>
    (await connect(fromCurl(command, 'shop.e'), env)).sent('shop.e', message);

test.each([
    [`$ curl -sSL --compressed '${URL}/a?b=1+2&c=%26' | jq .`, { method: 'GET', query: { b: '1 2', c: '&' } }],
    [
        `curl -I --url ${URL}/a?flag -A me -e there -r 5`,
        { method: 'HEAD', url: '/a?flag', headers: { 'user-agent': 'me', referer: 'there', range: 'bytes=5-' } },
    ],
    [`curl ${URL} -d a=1 -d a=2 --data-urlencode 'b=x&y'`, { method: 'POST', body: 'a=1&a=2&b=x%26y', headers: FORM }],
    [`curl ${URL} -d 'a[][x]=1&a[][y]=2&a[][x]=3'`, { body: 'a[][x]=1&a[][y]=2&a[][x]=3', headers: FORM }],
    [`curl -G ${URL}/?a=1 -d b=2 --url-query 'c=3 4'`, { method: 'GET', url: '/?a=1&b=2&c=3%204', body: '' }],
    [
        `curl -sXPUT ${URL} --json '{"id": 9007199254740993, "p": 1.50}'`,
        { method: 'PUT', body: '{"id":9007199254740993,"p":1.50}', headers: { accept: 'application/json' } },
    ],
    [
        `curl ${URL} -H 'content-type: text/xml' --data-binary @- <<E\n<a>1</a>\nE`,
        { body: '<a>1</a>\n', headers: { 'content-type': 'text/xml' } },
    ],
    [
        `curl ^"${URL}/a^" ^\r\n  -H ^"X-A: b^" ^\r\n  --json ^"^{^\\^"a^\\^":1^}^"`,
        { url: '/a', body: '{"a":1}', headers: { 'x-a': 'b' } },
    ],
    [
        `curl '${URL}/$(env:HOME)' -H 'X-A: $(file:x)' --json '{"$(a)": "$$(b)"}'`,
        { url: '/$(env:HOME)', body: '{"$(a)":"$$(b)"}', headers: { 'x-a': '$(file:x)' } },
    ],
])('%s sends what curl sends', async (command, expected) => {
    expect(await send(command)).toMatchObject(expected);
});

test('placeholders become parameters, and shell variables read the environment', async () => {
    const command = `curl "${URL}/{owner}/:repo/<id>/$STAGE?q={{q}}" -H "Authorization: Bearer $TOKEN" --json '{"n": "{n}", "query": "{me}", "t": "$'$STAGE'"}'`;
    const request = await send(
        command,
        { owner: 'a/b', repo: 'r', id: 1, q: 'x y', n: 2 },
        { STAGE: 'test', TOKEN: 'tok1' },
    );
    expect(request).toMatchObject({
        url: '/a%2Fb/r/1/test?q=x%20y',
        body: '{"n":2,"query":"{me}","t":"$test"}',
        headers: { authorization: 'Bearer tok1' },
    });
});

test.each([
    `-H 'Authorization: Bearer SECRET'`,
    `-H 'Authorization: Token token=SECRET'`,
    `-H 'X-Api-Key: SECRET' -H 'Referer: ${URL}/SECRET'`,
    `-H 'X-Shop: SECRETSECRETSECRET'`,
    `-H "X-Token: \${T:-SECRET}"`,
    `-H "X-Token: \${T}SECRET"`,
    `-u SECRET:`,
    `-u :SECRET`,
    `-b sid=SECRET`,
    `--oauth2-bearer SECRET`,
    `-x http://me:SECRET@proxy.example -U me:SECRET`,
    `-E me.p12:SECRET`,
    `-G -d access_token=SECRET`,
    `-G -d 'flag&apiKey=SECRET'`,
    `-d client_secret=SECRET`,
    `-d 'data={"password": "SECRET"}'`,
    `-F password=SECRET`,
    `--json '{"auth": {"user": "me", "pass": "SECRET"}}'`,
    `--json '{"n": $N, "password": "SECRET"}'`,
    `-H 'Content-Type: text/xml' -d '<w:Password Type="t">SECRET</w:Password>'`,
    `https://me:SECRET@shop.example/b`,
    `${URL}/hooks/sk_live_SECRET`,
    `; export KEY=SECRET`,
])('the secret in %s appears nowhere', (options) => {
    const { text, notes, config } = fromCurl(`curl ${URL}/a ${options.replaceAll('SECRET', 'Zq81xw7Lp0Vt')}`);
    expect(text + notes.join()).not.toContain('Zq81xw7Lp0Vt');
    expect(problemsOf(config).filter((problem) => !problem.includes('Warning'))).toEqual([]);
});

test('secrets come back from their variables, and look-alikes stay', async () => {
    const command = `curl '${URL}/?key=k&pageToken=p' -u me:pw --json '{"password": "x", "max_tokens": 5, "author": "a", "key": "TEST"}'`;
    const env = { SHOP_USERNAME: 'u', SHOP_PASSWORD: 'p', SHOP_KEY: 'a&b', SHOP_PASSWORD2: 'q"r' };
    expect(fromCurl(command).variables).toEqual(Object.keys(env));
    expect(await send(command, {}, env)).toMatchObject({
        url: '/?key=a%26b&pageToken=p',
        headers: { authorization: 'Basic dTpw' },
        body: '{"password":"q\\"r","max_tokens":5,"author":"a","key":"TEST"}',
    });
});

test('a file is never read: the message takes its place', async () => {
    const command = `curl ${URL} -F 'scan=@${__filename};type=image/png;filename=a.png' -F 'note="a;b"' --form-string 'c=@d'`;
    expect(fromCurl(command).notes).toEqual([expect.stringContaining('is not read: the parameter "scan"')]);
    const form = await formDataOf(await send(command, { scan: 'aGk=' }));
    const file = form.get('scan') as File;
    expect([file.name, file.type, await file.text(), form.get('note'), form.get('c')]).toEqual([
        'a.png',
        'image/png',
        'hi',
        'a;b',
        '@d',
    ]);
    expect(await send(`curl ${URL}/{id} --json @order.json`, { id: 1, a: 2 })).toMatchObject({
        url: '/1',
        body: '{"a":2}',
    });
    expect(await send(`curl ${URL}/up/ -T dir/a.bin`, { body: 'aGk=' })).toMatchObject({
        method: 'PUT',
        url: '/up/a.bin',
        body: 'hi',
    });
});

test('limits carry over, and options that are left out are listed', () => {
    const { config, notes } = fromCurl(`curl -k --http2 -m 2.5 --retry 2 ${URL}/api/v1/orders/17`);
    expect(config.effects['shop.getOrders']).toMatchObject({
        implementation: { arguments: { timeout: 2.5 } },
        retry: { attempts: 3 },
    });
    expect(notes).toEqual(['--http2 is left out.', expect.stringContaining('--insecure is left out')]);
});

test.each([
    [`curl ${URL} \\\n -H “A: b”`, 'Line 2, column 5: A typographic quote'],
    [`curl ${URL} –H 'A: b'`, 'typographic dash'],
    [`curl\u00a0${URL}`, 'non-breaking'],
    [`curl ${URL} -d 'a`, 'never closed'],
    [`curl ${URL}\n -H 'A: b'`, 'End the line before it'],
    [`curl ${URL} -d "$(cat x)"`, 'output of another command'],
    [`curl ${URL} --haeder x`, 'Did you mean "header"?'],
    [`curl ${URL} -H A: b`, 'neither an option nor a URL'],
    [`curl ${URL} -H @headers`, 'names a file'],
    [`curl ${URL} --resolve a:1:b`, 'cannot be expressed'],
    [`curl -X GET ${URL} -d a=1`, 'Add -G'],
    [`curl ${URL}/[1-5]`, 'several addresses'],
    ['curl ftp://shop.example', 'Only http and https'],
    ['wget x', 'no curl command'],
])('%s is refused with its cause', (command, cause) => {
    expect(() => fromCurl(command)).toThrow(cause);
});

test('the command may be one argument, the rest of the arguments, or standard input', async () => {
    const [cwd, command] = [tempFolder({}), `curl -sX PUT ${URL}/a -H 'A: b c'`];
    const runs = await Promise.all([
        runCli(['import', 'curl', command], { cwd }),
        runCli(['import', 'curl', 'curl', '-sX', 'PUT', `${URL}/a`, '-H', 'A: b c'], { cwd }),
        runCli(['import', 'curl', '-sX', 'PUT', `${URL}/a`, '-H', 'A: b c'], { cwd }),
        runCli(['import', 'curl'], { cwd, input: `\`\`\`sh\n${command}\n\`\`\`\n` }),
    ]);
    expect(runs).toEqual(
        runs.map(() => ({ code: 0, stdout: `${fromCurl(command).text}\n`, stderr: 'Imported 1 effect.\n' })),
    );
});
