import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { startServices } from './services';

const ROOT = join(__dirname, '..');

const SCENES = [
    ['A company look-up succeeds', 'company-lookup', { customer: { cvr: '10000001' } }],
    ['The API is down for a moment, so the call is repeated', 'company-lookup', { customer: { cvr: '10000002' } }],
    [
        "The API answers 429, so the message waits in Orchesty's limiter",
        'company-lookup',
        { customer: { cvr: '10000003' } },
    ],
    ['An unknown number fails, and is routed to a user task', 'company-lookup', { customer: { cvr: '10000009' } }],
    ["The tutorial's topology, with no connector class", 'get-users', {}],
    ['A translation is ordered, and its callback resumes the case', 'translation', { text: 'Good morning' }],
] as const;

async function main(): Promise<void> {
    const services = await startServices();
    const env = { ...process.env, ...services.environment, EFFECTS_STORE: 'sqlite::memory:', LOG_LEVEL: 'error' };
    for (const [index, [title, topology, data]] of SCENES.entries()) {
        const body = JSON.stringify(data);
        console.log(`\n${index + 1}. ${title}\n$ orchesty-effects run ${topology} --data '${body}'\n`);
        const args = ['dist/cli/main.js', 'run', topology, '--data', body];
        const [code] = await once(spawn(process.execPath, args, { cwd: ROOT, env, stdio: 'inherit' }), 'exit');
        if (code !== 0) process.exitCode = 1;
    }
    await services.close();
}

void main();
