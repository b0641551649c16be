import type { Scope } from '../../language/scope';
import type { Payload } from '../../language/payload';

export interface Fault {
    /** With no data in it: "a SOAP fault". */
    readonly kind: string;
    /** The API's own words, which may quote personal data. */
    readonly text: string;
}

/** One way to write a request's body. */
export interface BodyKind {
    /** The content type, unless the configuration gives one. */
    readonly type: string;
    /** Undefined sends no body. It may change `headers`, whose `content-type` is already set. */
    build(scope: Scope, headers: Record<string, string>): string | Buffer | undefined;
    /** Set when the reply reports an error in this protocol's own way. It may throw on a broken reply. */
    readonly faultIn?: (reply: Payload, status: number) => Fault | undefined;
}
