import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Answer, type Received, startApi } from '../support/api';
import { eventually } from '../support/cleanup';
import { runCli } from '../support/cli';
import { type NodeReply, startEffects } from '../support/worker';

export type Message = NodeReply['sent'];
export type StoreKind = 'sqlite' | 'postgres';
/** Runs each script on a new, empty database, and gives its `EFFECTS_STORE`. */
export type LoadStore = (scripts: string[]) => Promise<string>;

interface Capture {
    /** The `process-started` of every message. */
    startedAt: number;
    stoppedAt: number;
    seen: Record<string, Record<string, string>>;
    messages: Record<string, Message>;
}

const FIXTURE = join(__dirname, 'format-1');
/** Longer than a lease, and too short for a wait to count as abandoned. */
const DOWNTIME_MS = 60_000;

/** The fixture as if 0.1.0 had been killed a minute ago. */
export function readFixture(kind: StoreKind) {
    const read = (name: string) => readFileSync(join(FIXTURE, kind, name), 'utf8');
    const text = read('messages.json');
    const { startedAt, stoppedAt } = JSON.parse(text) as Capture;
    const shift = Date.now() - DOWNTIME_MS - stoppedAt;
    const times = (...columns: string[]) => columns.map((column) => `${column} = ${column} + ${shift}`).join(', ');
    const startIn = (column: string) => `${column} = REPLACE(${column}, '${startedAt}', '${startedAt + shift}')`;
    const moveTimes = `
        UPDATE effects_ledger SET ${times('changed_at')};
        UPDATE effects_owners SET ${times('seen_at')};
        UPDATE effects_entries SET ${times('expires_at')}, ${startIn('value')};
        UPDATE effects_waits SET ${times('opened_at', 'deadline', 'expected_at', 'finished_at', 'due_at')},
            ${startIn('headers')}`;
    const { messages, seen } = JSON.parse(
        text
            .replaceAll(String(startedAt), String(startedAt + shift))
            .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (time) => new Date(Date.parse(time) + shift).toISOString()),
    ) as Capture;
    return { scripts: [read('store.sql'), moveTimes], messages, seen };
}

/** The API told 0.1.0 `by: '0.1.0'`, so a recorded reply differs from a fresh one. A list has three pages. */
function usualAnswer({ path, query }: Received): Answer {
    if (path !== '/list') return { json: { by: 'now' } };
    const page = parseInt(query.at ?? '1');
    return { json: { items: [{ id: page, by: 'now' }], next: page < 3 ? String(page + 1) : null } };
}

/** A worker on `store`, with a mock API and a mock starting point. */
export async function startUpgraded(store: string) {
    const mock: { answer?: (request: Received) => Answer | undefined } = {};
    const api = await startApi((request) => mock.answer?.(request) ?? usualAnswer(request));
    const startingPoint = await startApi();
    const env = {
        EFFECTS_STORE: store,
        API_URL: api.url,
        STARTING_POINT_URL: startingPoint.url,
        APP_HOST: '127.0.0.1',
        APP_PORT: '0',
        CALLBACK_HOST: '127.0.0.1',
        CALLBACK_PORT: '0',
        CALLBACK_URL: 'http://callbacks.invalid',
        DEADLINE: 'P1D',
    };
    // A local worker would not see the waits and watermarks of `serve`.
    const worker = await startEffects({}, { connectors: join(FIXTURE, 'connectors'), local: false, env });
    const postOf = (user: string) => startingPoint.requests.find(({ path }) => path.includes(`/user/${user}/`));

    return {
        ...worker,
        mock,
        requests: api.requests,
        /** The requests since the last look, one line each. */
        sent: () => api.requests.splice(0).map(({ method, url, body }) => `${method} ${url} ${body}`.trim()),
        /** The post that starts this user's resumed run. */
        resumeOf: (user: string) => eventually(() => postOf(user)),
        /** Hands a result to the node's one follower, whose own followers are `followers`. */
        onward({ body, headers }: NodeReply, followers = '[]') {
            const [{ id, name }] = JSON.parse(headers['worker-followers']);
            const kept = Object.entries(headers).filter(([header]) => !/^(result|repeat|limit|force)-/.test(header));
            const place = { 'node-id': id, 'node-name': name, 'previous-node-id': headers['node-id'] };
            return worker.deliver({
                node: name,
                body,
                headers: { ...Object.fromEntries(kept), ...place, 'worker-followers': followers },
            });
        },
        async waits(...args: string[]) {
            const { code, stdout, stderr } = await runCli(['waits', ...args], { cwd: worker.folder, env });
            if (code !== 0) throw new Error(stderr);
            return stdout;
        },
    };
}
