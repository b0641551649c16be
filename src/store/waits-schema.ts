export const WAITS_SCHEMA: string[] = [];
