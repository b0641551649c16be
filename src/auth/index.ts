import type { AuthenticatorDefinition } from './define';

export const builtInAuthenticators: AuthenticatorDefinition[] = [];
