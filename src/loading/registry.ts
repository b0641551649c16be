import type { AuthenticatorDefinition } from '../auth/define';
import { EffectError } from '../base/errors';
import { Named } from '../config/sections';
import type { CoreEffectDefinition } from '../effects/define';
import type { TransformerDefinition } from '../language/transformer';
import type { ProcessDefinition } from '../runtime/pipelines/define';

export type Extension = CoreEffectDefinition | AuthenticatorDefinition | TransformerDefinition | ProcessDefinition;

/** The specification's prefix on the ids of core effects and the types of authenticators. */
export const DCR_PREFIX = /^DCR\.Workflow\.Effect\./i;

const KINDS = {
    text: (value: unknown) => typeof value === 'string' && value !== '',
    'a function': (value: unknown) => typeof value === 'function',
    'a list of events': (value: unknown) => Array.isArray(value),
    'a schema such as z.strictObject({})': (value: unknown) =>
        typeof value === 'object' && value !== null && '_zod' in value,
    '"before", "after" or "wait"': (value: unknown) => value === 'before' || value === 'after' || value === 'wait',
};
const SCHEMA = 'a schema such as z.strictObject({})';

const SHAPES: Record<Extension['extension'], { define: string; needs: Record<string, keyof typeof KINDS> }> = {
    'core effect': {
        define: 'defineCoreEffect',
        needs: { id: 'text', phase: '"before", "after" or "wait"', arguments: SCHEMA, create: 'a function' },
    },
    authenticator: { define: 'defineAuthenticator', needs: { type: 'text', arguments: SCHEMA, create: 'a function' } },
    transformer: { define: 'defineTransformer', needs: { name: 'text', create: 'a function' } },
    process: { define: 'defineProcess', needs: { name: 'text', on: 'a list of events', run: 'a function' } },
};

export function isExtension(value: unknown): value is Extension {
    const kind = (value as { extension?: unknown } | null | undefined)?.extension;
    return kind === 'core effect' || kind === 'authenticator' || kind === 'transformer' || kind === 'process';
}

/** The kinds that configuration can name: the built-in ones and the user's own, added in the same way. */
export class Registry {
    public readonly coreEffects = new Named<CoreEffectDefinition>('core effect');
    public readonly authenticators = new Named<AuthenticatorDefinition>('authenticator type');
    public readonly transformers = new Named<TransformerDefinition>('transformer');
    public readonly processes = new Named<ProcessDefinition>('process');

    public constructor(extensions: readonly Extension[]) {
        for (const extension of extensions) this.add(extension);
    }

    public add(extension: Extension): void {
        checkShape(extension);
        switch (extension.extension) {
            case 'core effect':
                return addOnce(this.coreEffects, extension.id, extension);
            case 'authenticator':
                return addOnce(this.authenticators, extension.type, extension);
            case 'transformer':
                return addOnce(this.transformers, extension.name, extension);
            case 'process':
                return addOnce(this.processes, extension.name, extension);
        }
    }
}

/** A module in JavaScript, or one that is loaded without a type check, may leave a key out. */
function checkShape(extension: Extension): void {
    const { define, needs } = SHAPES[extension.extension];
    for (const [key, kind] of Object.entries(needs)) {
        const value: unknown = Reflect.get(extension, key);
        if (KINDS[kind](value)) continue;
        const given = Object.keys(extension).filter((name) => name !== 'extension');
        const found = value === undefined && given.length > 0 ? ` It was given "${given.join('", "')}".` : '';
        throw new EffectError('configuration', `${define} needs "${key}", which is ${kind}.${found}`);
    }
}

function addOnce<Kind extends Extension>(named: Named<Kind>, name: string, extension: Kind): void {
    if ((named.get(name) ?? extension) !== extension) {
        throw new EffectError('configuration', `The ${extension.extension} "${name}" is already defined.`);
    }
    named.set(name, extension);
}
