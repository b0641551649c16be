import { tempFolder } from './cleanup';
import { startServe } from './cli';
import { bridgeTo, oneEffect } from './worker';

export const COUNTING = {
    ...oneEffect('Const', { message: '$(this)' }),
    processes: {
        count: {
            on: ['Started'],
            scope: 'shared',
            state: { calls: 'if state.calls = null then 1 else state.calls + 1' },
            set: { call: 'state.calls' },
        },
    },
    pipelines: { p: { processes: ['count'], operations: ['e'] } },
};

/** Two real workers on one store take 1,000 messages at once, and each must get a number of its own. */
export async function countOnTwoReplicas(store: string) {
    const options = { cwd: tempFolder({ 'connectors/c.json': COUNTING }), env: { EFFECTS_STORE: store } };
    const replicas = (await Promise.all([startServe(options), startServe(options)])).map(({ url }) => bridgeTo(url));
    const numbers = Array.from({ length: 1000 }, (_, index) => index + 1);
    const counts = await Promise.all(
        numbers.map(async (index) => (await replicas[index % 2]!.follow('e')).at(-1)!.json.call),
    );
    expect(counts.sort((a, b) => a - b)).toEqual(numbers);
}
