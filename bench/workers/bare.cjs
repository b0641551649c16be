// The least that a worker on Node can do for these nodes: no SDK, configuration, checks or database. It makes the
// calls, posts their metrics, and appends each claim and reply to a file that it syncs. It never reads that file.
const { fdatasyncSync, openSync, writeSync } = require('node:fs');
const { createServer } = require('node:http');
const { setImmediate } = require('node:timers/promises');
const { readSettings } = require('../../dist/base/settings');
const { Transport } = require('../../dist/http/transport');
const { workerApiOf } = require('../../dist/orchesty/worker-api');
const { WorkerApiQueue } = require('../../dist/orchesty/worker-api-queue');

const { API_URL, APP_HOST, APP_PORT } = process.env;
const LOG_BYTES = 16 * 1024 * 1024;

const settings = readSettings(process.env);
const transport = new Transport(settings);
const metrics = new WorkerApiQueue(workerApiOf(settings), settings, console);

// Written over in a ring, since a file that grows costs more to sync.
const log = openSync('claims', 'w');
writeSync(log, Buffer.alloc(LOG_BYTES));
let [position, pending, synced] = [0, '', undefined];

function record(text) {
    pending += text;
    return (synced ??= setImmediate().then(() => {
        position = (position + writeSync(log, pending, position)) % LOG_BYTES;
        fdatasyncSync(log);
        [pending, synced] = ['', undefined];
    }));
}

async function call(ids, method, path, body) {
    const created = new Date();
    const headers = body ? { 'content-type': 'application/json' } : {};
    const reply = await transport.send({ method, origin: API_URL, path, headers, body, timeoutMs: 30_000 });
    const [{ status }, duration] = [reply, Date.now() - created];
    metrics.post('/metrics/connectors', () => ({
        fields: { created, sent_request_total_duration: duration, response_code: status },
        tags: { user_id: ids.user, node_id: ids['node-id'], correlation_id: ids['correlation-id'], url: API_URL },
    }));
    return reply.body.toString();
}

async function lookup(ids, { cvr }) {
    return JSON.parse(await call(ids, 'GET', `/company?cvr=${cvr}`)).name;
}

async function order(ids, { cvr, lines }, path = '/orders') {
    const body = JSON.stringify({ cvr, lines });
    await record(body);
    const reply = await call(ids, 'POST', path, body);
    await record(reply);
    return JSON.parse(reply).order;
}

async function flow(ids, input) {
    const [read, write] = [() => lookup(ids, input), () => order(ids, input, '/orders?full')];
    return [await read(), await write(), await read(), await write()];
}

createServer((request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', async () => {
        const { headers, body } = JSON.parse(Buffer.concat(chunks));
        const value = await { lookup, order, flow }[headers['node-name']](headers, JSON.parse(body));
        headers['result-code'] = '0';
        response.end(JSON.stringify({ headers, body: JSON.stringify(value) }));
    });
}).listen({ port: APP_PORT, host: APP_HOST });
