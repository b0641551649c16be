import { createRequire } from 'node:module';
import type * as SdkConfig from '@orchesty/nodejs-sdk/dist/lib/Config/Config';
import { EffectError } from '../base/errors';
import { cloudTenant, type Settings } from '../base/settings';

export type SdkVariable = (typeof SDK_VARIABLES)[number];

const SDK_VARIABLES = ['CRYPT_SECRET', 'WORKER_API_HOST', 'BACKEND_URL', 'STARTING_POINT_URL'] as const;

/** Loads a module as the SDK itself would, such as its own copy of axios. */
export const requireFromSdk = createRequire(require.resolve('@orchesty/nodejs-sdk'));

/** No client connects to an unknown scheme, and its complaint ("Unsupported protocol …") names the variable. */
function placeholderFor(name: SdkVariable): string {
    return `${name.toLowerCase().replaceAll('_', '-')}-is-not-set://unset`;
}

function refuseToEncrypt(): never {
    throw new EffectError('configuration', "CRYPT_SECRET is not set, so an application's settings cannot be used.");
}

/** Stands where the SDK expects the secret's text, and throws on any use, so nothing is encrypted with it. */
const NO_SECRET = Object.defineProperties(
    {},
    {
        length: { get: refuseToEncrypt },
        [Symbol.toPrimitive]: { value: refuseToEncrypt },
    },
) as string;

let config: typeof SdkConfig | undefined;

/**
 * The SDK reads its variables once, in one module, and throws when one is missing. That module is loaded here
 * with placeholders, which are gone from the environment again before any other code runs.
 */
export function loadSdkConfig(): typeof SdkConfig {
    if (config !== undefined) return config;
    const { env } = process;
    const olderName = (name: string): string => name.replace('_URL', '_DSN');
    const blank = SDK_VARIABLES.filter((name) => !env[name]?.trim()).map((name) => [name, env[name]] as const);
    const changed = [...blank, ['TENANT_ID', env.TENANT_ID] as const];
    // The SDK lets any TENANT_ID replace its three URLs.
    if (cloudTenant(env) === undefined) delete env.TENANT_ID;
    for (const [name] of blank) env[name] = env[olderName(name)]?.trim() || placeholderFor(name);
    try {
        config = requireFromSdk('./Config/Config') as typeof SdkConfig;
    } finally {
        for (const [name, value] of changed) {
            if (value === undefined) Reflect.deleteProperty(env, name);
            else env[name] = value;
        }
    }
    if (config.cryptOptions.secret === placeholderFor('CRYPT_SECRET')) config.cryptOptions.secret = NO_SECRET;
    return config;
}

/** Lets the SDK load with none of its variables set, and gives it the values that `settings` has. */
export function prepareSdkEnvironment(settings: Settings): void {
    const { cryptOptions, orchestyOptions } = loadSdkConfig();
    // Untrimmed: the secret must stay exactly the one that encrypted the stored installs.
    if (settings.cryptSecret !== undefined) {
        cryptOptions.secret = settings.environment.CRYPT_SECRET ?? settings.cryptSecret;
    }
    orchestyOptions.workerApi = settings.workerApiUrl ?? orchestyOptions.workerApi;
    orchestyOptions.backend = settings.backendUrl ?? orchestyOptions.backend;
    orchestyOptions.startingPoint = settings.startingPointUrl ?? orchestyOptions.startingPoint;
    orchestyOptions.orchestyApiKey = settings.orchestyApiKey ?? orchestyOptions.orchestyApiKey;
}

/** Those of `names` for which the SDK holds only a placeholder. */
export function missingSdkVariables(...names: SdkVariable[]): SdkVariable[] {
    const { cryptOptions, orchestyOptions } = loadSdkConfig();
    const values: Record<SdkVariable, string> = {
        CRYPT_SECRET: cryptOptions.secret,
        WORKER_API_HOST: orchestyOptions.workerApi,
        BACKEND_URL: orchestyOptions.backend,
        STARTING_POINT_URL: orchestyOptions.startingPoint,
    };
    return names.filter((name) => values[name] === NO_SECRET || values[name] === placeholderFor(name));
}
