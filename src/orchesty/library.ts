import type { LoadOptions } from '../loading/load';
import type { DIContainer } from './sdk';
import type { EffectsSender } from './sender';
import type { Listening, ListenOptions } from './worker';

export type { Listening, ListenOptions };

export interface RegisterOptions extends Pick<LoadOptions, 'connectors' | 'extensions' | 'writeLog'> {
    /** Variables that are laid over the process's own. */
    readonly environment?: LoadOptions['environment'];
}

export interface Effects {
    /** The shared `CurlSender`. */
    readonly sender: EffectsSender;
    /** The names of the configured nodes. */
    readonly names: readonly string[];
    /** Closes pools and the store. `listen` does this itself when it stops. */
    close(): Promise<void>;
}

// The SDK reads the environment as it loads, so importing this package must not load it before a user's dotenv has run.
function embedding(): typeof import('./embedding') {
    return require('./embedding') as typeof import('./embedding');
}

/**
 * Adds the configured nodes and applications to an SDK container, and wraps its nodes in the configured pipelines.
 * Call it after the SDK's `initiateContainer()`. It throws one error that lists every mistake in the configuration.
 */
export function registerEffects(container: DIContainer, options: RegisterOptions = {}): Effects {
    const registration = embedding().register(container, {
        ...options,
        environment: { ...process.env, ...options.environment },
    });
    return {
        sender: registration.sender,
        names: [...registration.runtime.nodes.keys()],
        close: () => registration.close(),
    };
}

/** Replaces the SDK's `listen()`. It serves every node of the container, hand-written ones too, and callbacks. */
export function listen(options: ListenOptions = {}): Promise<Listening> {
    return embedding().serve(options);
}
