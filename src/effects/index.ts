import { constEffect } from './const';
import type { CoreEffectDefinition } from './define';
import { httpEffects } from './http';

export const builtInEffects: CoreEffectDefinition[] = [...httpEffects, constEffect];
