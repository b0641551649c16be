import type { AuthenticatorDefinition } from '../auth/define';
import { EffectError } from '../base/errors';
import { Named } from '../config/sections';
import type { CoreEffectDefinition } from '../effects/define';
import type { TransformerDefinition } from '../language/transformer';
import type { ProcessDefinition } from '../runtime/pipelines/define';

export type Extension = CoreEffectDefinition | AuthenticatorDefinition | TransformerDefinition | ProcessDefinition;

/** The specification's prefix on the ids of core effects and the types of authenticators. */
export const DCR_PREFIX = /^DCR\.Workflow\.Effect\./i;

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

function addOnce<Kind extends Extension>(named: Named<Kind>, name: string, extension: Kind): void {
    if ((named.get(name) ?? extension) !== extension) {
        throw new EffectError('configuration', `The ${extension.extension} "${name}" is already defined.`);
    }
    named.set(name, extension);
}
