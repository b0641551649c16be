import { startServe } from './cli';

export type Replica = Awaited<ReturnType<typeof startServe>>;

export function seeded(seed: number) {
    let state = seed;
    return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

/** `count` processes of `serve` with the same settings. */
export async function startReplicas(count: number, options: Parameters<typeof startServe>[0], random: () => number) {
    const live = new Set<Replica>();
    for (let started = 0; started < count; started++) live.add(await startServe(options));
    /** Nothing while all are down. */
    const pick = (): Replica | undefined => [...live][Math.floor(random() * live.size)];
    /** Kills one with SIGKILL, and resolves when another has taken its place. */
    async function crashOne() {
        const victim = pick()!;
        live.delete(victim);
        await victim.kill('SIGKILL');
        live.add(await startServe(options));
    }
    return { pick, crashOne };
}
