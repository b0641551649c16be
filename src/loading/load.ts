import { builtInAuthenticators } from '../auth';
import { messageOf } from '../base/errors';
import { createLog } from '../base/log';
import { Secrets } from '../base/secrets';
import { type Environment, readSettings } from '../base/settings';
import { type ConnectorFiles, findConnectorFiles } from '../config/files';
import { errorsIn, formatProblem, type Problem, ProblemsError } from '../config/problems';
import { readSections } from '../config/sections';
import type { Loading } from '../config/site';
import { formatTransformers } from '../formats/transformers';
import { builtInTransformers } from '../language/transformers';
import type { Host, Observer, StandIn } from '../runtime/host';
import { Ledger } from '../runtime/ledger';
import { MemoryCounts } from '../runtime/memory/counts';
import { LocalCache } from '../runtime/memory/local-cache';
import { Pacer } from '../runtime/pacing';
import { Journals } from '../runtime/steps/journals';
import { SlowReads } from '../runtime/steps/slow-reads';
import { States } from '../runtime/steps/states';
import { createStore } from '../store';
import { Encryption } from '../store/encryption';
import { type Catalogue, compileCatalogue } from './catalogue';
import { ownEffects } from './core-effects';
import { loadModules } from './modules';
import { type Extension, Registry } from './registry';
import { maskSettings } from './setting-secrets';

const BUILT_IN = [...ownEffects, ...builtInAuthenticators, ...builtInTransformers, ...formatTransformers];

export interface LoadOptions {
    /** Folders or files of configuration and modules. Default: `connectors`. */
    readonly connectors?: string | readonly string[];
    /** Default: the process's own. */
    readonly environment?: Environment;
    /** Core effects, authenticators, transformers and processes, beside those that the modules export. */
    readonly extensions?: readonly Extension[];
    /** Receives each log line. Default: stderr. */
    readonly writeLog?: (line: string) => void;
    /** A trial run, whose watermarks and state are kept apart from the worker's. */
    readonly local?: boolean;
    /** Keeps them apart under this name, and so from other trial runs too. */
    readonly trial?: string;
    /** A list of `Collect` goes on when no body has come for this long, however long its `maxWait`. */
    readonly collectQuietMs?: number;
    /** Loops take one item at a time, as they always do offline. */
    readonly sequential?: boolean;
    /** Every list is read as on its first run, and leaves no watermark and no seen items. */
    readonly ignoresWatermarks?: boolean;
    readonly observe?: Observer;
    /** Those of an earlier load, so that a secret stays masked after it is replaced. */
    readonly secrets?: Secrets;
    /** Makes the run offline: it answers for mail, SQL and the like, no token is fetched, and nothing is stored. */
    readonly standIn?: StandIn;
    readonly whenUnset?: Loading['whenUnset'];
    /** True inside an existing worker, which has nodes and applications that are not known here. */
    readonly embedded?: boolean;
}

export interface Runtime extends Catalogue {
    readonly host: Host;
    readonly registry: Registry;
    readonly files: ConnectorFiles;
    /** Warnings, and from `inspectRuntime` errors too. */
    readonly problems: Problem[];
    /** Lets running after effects finish, then closes pools and the store. */
    close(): Promise<void>;
}

/** Compiles the configuration. Nothing is opened or sent. Throws a `ProblemsError` with every mistake. */
export function loadRuntime(options: LoadOptions = {}): Runtime {
    const runtime = inspectRuntime(options);
    if (errorsIn(runtime.problems).length === 0) return runtime;
    void runtime.close();
    throw new ProblemsError(runtime.problems);
}

/** As `loadRuntime`, but it gives whatever compiled, with the mistakes in `problems`. */
export function inspectRuntime(options: LoadOptions): Runtime {
    const { connectors = 'connectors', environment = process.env, standIn, observe } = options;
    const settings = readSettings(environment);
    const files = findConnectorFiles([connectors].flat());
    const secrets = options.secrets ?? new Secrets();
    maskSettings(settings, secrets);
    const log = createLog(settings.logLevel, secrets, options.writeLog);
    const encryption = new Encryption(settings.cryptSecret, secrets.credentials);
    const store = createStore(standIn === undefined ? settings.store : 'sqlite::memory:', log, encryption);
    const ledger = new Ledger(store, log, { nesting: settings.limits.nesting });
    const closers: (() => void | Promise<void>)[] = [() => store.close()];
    const onClose: Host['onClose'] = (close) => void closers.push(close);
    const offline = standIn !== undefined;
    const host: Host = {
        settings,
        secrets,
        log,
        store,
        entries: store.entries,
        ledger,
        onClose,
        offline,
        journals: new Journals(store.steps),
        states: new States(store, options.trial ?? (options.local ? 'trial:' : '')),
        slowReads: new SlowReads(),
        pacer: new Pacer(store, !offline),
        localCache: new LocalCache(store.entries),
        memoryCounts: new MemoryCounts(),
        collectQuietMs: options.collectQuietMs,
        isSequential: offline || options.sequential === true,
        ignoresWatermarks: options.ignoresWatermarks ?? false,
        standIn,
        observe,
    };

    const problems: Problem[] = [];
    const registry = new Registry([...BUILT_IN, ...(options.extensions ?? [])]);
    const handWritten = loadModules(files.modules, registry, problems);
    const sections = readSections(files.documents, { environment, secrets, problems, whenUnset: options.whenUnset });
    const catalogue = compileCatalogue({ sections, registry, host, handWritten, embedded: options.embedded ?? false });

    // What an API or an authenticator shares is compiled for each of its users, and so reported as often.
    const distinct = new Map(problems.map((problem) => [formatProblem(problem), problem]));
    problems.length = 0;
    for (const problem of distinct.values()) problems.push(problem);

    const closeAll = async (): Promise<void> => {
        for (const close of [() => ledger.close(), ...closers.toReversed()]) {
            try {
                await close();
            } catch (error) {
                log.warn(`Closing failed: ${messageOf(error)}`);
            }
        }
    };
    let closed: Promise<void> | undefined;
    return { ...catalogue, host, registry, files, problems, close: () => (closed ??= closeAll()) };
}
