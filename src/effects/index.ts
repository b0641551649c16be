import type { CoreEffectDefinition } from './define';

export const builtInEffects: CoreEffectDefinition[] = [];
