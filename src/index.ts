export { ProblemsError } from './config/problems';
export type { Problem } from './config/problems';
export { listen, registerEffects } from './orchesty/library';
export type { Effects, Listening, RegisterOptions } from './orchesty/library';
export * from './loading/extension-api';
