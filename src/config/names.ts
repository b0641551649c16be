// Apart from the schemas, so that an import need not load those.

/** Names that a URL path and the bridge both take as they are. */
export const NODE_NAME = /^(?!\.+$)[\w.-]+$/;

export const ROUTE_KEYS = {
    ok: 'ContinueOnOk',
    fail: 'ContinueOnFail',
    timeout: 'ContinueOnTimeout',
    uncertain: 'ContinueOnUncertain',
} as const;
