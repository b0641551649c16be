import { clientOf, startProject, startServed, TOKEN } from './support';

const signIn = (token: string, headers = {}) => ({
    method: 'POST',
    body: `token=${encodeURIComponent(token)}`,
    headers,
});

test.each(['/', '/main.js', '/api/state', '/api/nodes', '/api/operations', '/api/waits/x', '/nowhere'])(
    '%s is refused without the token',
    async (path) => {
        const { url } = await startServed();
        expect((await clientOf(url).ask(path)).status).toBe(401);
        expect((await clientOf(url, `${TOKEN}x`).ask(path)).status).toBe(401);
    },
);

test('the page forbids anything from outside, and being framed', async () => {
    const { ask } = await startServed();
    const { status, headers, text } = await ask('/');
    expect(status).toBe(200);
    expect(headers['content-security-policy']).toMatch(
        /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
    );
    expect(headers['content-security-policy']).not.toMatch(/unsafe|http/);
    expect(text).not.toMatch(/\/\//);
    expect((await ask('/main.js')).headers['content-type']).toMatch(/javascript/);
    expect((await ask('/../../package.json')).status).toBe(404);
});

test('signing in gives a strict cookie that is not the token, until signing out', async () => {
    const { url } = await startServed();
    const { ask } = clientOf(url);
    expect(await ask('/', signIn('wrong'))).toMatchObject({
        status: 401,
        text: expect.stringContaining('not the token'),
    });
    const { status, headers } = await ask('/', signIn(` ${TOKEN}\n`, { origin: url }));
    const given = String(headers['set-cookie']);
    expect(status).toBe(303);
    expect(given).toMatch(/; HttpOnly; SameSite=Strict$/);
    expect(given).not.toContain(TOKEN);

    const session = { headers: { cookie: `other=1; ${given.split(';')[0]}` } };
    expect((await ask('/api/nodes', session)).status).toBe(200);
    await ask('/sign-out', { ...session, method: 'POST' });
    expect((await ask('/api/nodes', session)).status).toBe(401);
});

test('behind a proxy that ends TLS the cookie is Secure', async () => {
    const { url } = await startServed({}, { env: { CONSOLE_HOSTS: 'console.example' } });
    const { headers } = await clientOf(url).ask(
        '/',
        signIn(TOKEN, { host: 'console.example', origin: 'https://console.example' }),
    );
    expect(String(headers['set-cookie'])).toMatch(/; Secure$/);
});

test('guesses sent at once are compared one after another, and the surplus is refused', async () => {
    const { url, worker } = await startServed();
    const began = performance.now();
    await Promise.all([1, 2, 3, 4].map((guess) => clientOf(url, `guess-${guess}`).ask('/api/state')));
    expect(performance.now() - began).toBeGreaterThanOrEqual(50 + 100 + 200);
    expect(worker.logs.join()).toContain('wrong token');

    const answers = await Promise.all(Array.from({ length: 30 }, () => clientOf(url, TOKEN).ask('/api/state')));
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200, 429]));
});

test.each([
    [{ origin: 'http://other.example' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'cross-site' }, 403],
    [{ 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'document' }, 403],
    [{ host: 'rebound.example' }, 403],
    [{ host: 'rebound.example', origin: 'http://rebound.example' }, 403],
    [{ host: '127.0.0.1.rebound.example' }, 403],
    [{ host: 'notlocalhost' }, 403],
    [{ host: 'rebound.example@localhost' }, 403],
    [{ host: 'localhost:9', origin: 'http://localhost:9', 'sec-fetch-site': 'same-origin' }, 200],
    [{ host: '[::1]:9' }, 200],
    [{ host: '10.1.2.3' }, 200],
    [{ host: 'Console.Example:443' }, 200],
])('with the token, %j gets %i', async (headers, status) => {
    const { ask } = await startServed({}, { env: { CONSOLE_HOSTS: 'a.example, https://console.example/' } });
    expect((await ask('/api/nodes', { headers })).status).toBe(status);
});

test('a link from another site may open the page', async () => {
    const { ask } = await startServed();
    expect((await ask('/', { headers: { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' } })).status).toBe(
        200,
    );
});

test('a mistake in CONSOLE_HOSTS is named', async () => {
    await expect(startServed({}, { env: { CONSOLE_HOSTS: '*.example' } })).rejects.toThrow(
        'CONSOLE_HOSTS: "*.example"',
    );
});

test('what only dev offers does not exist under serve', async () => {
    const { ask, post, get } = await startServed();
    expect(await get('state')).toEqual({ signedIn: true });
    for (const path of ['topologies', 'held', 'runs/x', 'trials/x'])
        expect((await ask(`/api/${path}`)).status).toBe(404);
    for (const path of ['nodes/hold/try', 'topologies/x/runs', 'held/x/accept'])
        expect((await post(path)).status).toBe(404);
});

test('dev needs no token, but refuses other origins, foreign hosts and plain forms', async () => {
    const { ask, workerUrl } = await startProject({ 'connectors/a.json': {} });
    const form = { method: 'POST', body: '{"dryRun":false}', headers: { 'content-type': 'text/plain' } };
    expect((await ask('/api/state')).status).toBe(200);
    expect((await ask('/api/state', { headers: { host: 'rebound.example' } })).status).toBe(403);
    expect((await ask('/api/state', { headers: { origin: 'http://other.example' } })).status).toBe(403);
    expect((await ask('/api/nodes/hold/try', form)).status).toBe(415);
    expect((await clientOf(workerUrl).ask('/health', { headers: { origin: 'http://other.example' } })).status).toBe(
        403,
    );
});

test('dev asks for CONSOLE_TOKEN when it is set', async () => {
    const { ask } = await startProject({ 'connectors/a.json': {} }, { CONSOLE_TOKEN: TOKEN });
    expect((await ask('/api/state')).status).toBe(401);
});
