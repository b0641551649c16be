import { unescape } from 'node:querystring';
import { decodeText } from '../../http/decode';
import { type MimePart, splitMultipart, typeParameter } from '../../http/mime';
import type { HttpResponse } from '../../http/types';
import { buildXml } from '../../language/xml';

const RELATED = /^\s*multipart\/related\b/i;
const ENVELOPE_END = /<\/(?:[\w.-]+:)?Envelope\s*>\s*$/;
const XOP_INCLUDE = /<((?:[\w.-]+:)?Include)\s[^<>]*?\bhref\s*=\s*["']cid:([^"'<>]*)["'][^<>]*?(?:\/>|>\s*<\/\1\s*>)/g;

function bareId(contentId = ''): string {
    return unescape(contentId.replace(/^<|>$/g, ''));
}

function attachmentXml({ headers, body }: MimePart): string {
    const id = bareId(headers['content-id']);
    return buildXml({
        Attachment: { '@id': id, '@contentType': headers['content-type'] ?? null, '#text': body.toString('base64') },
    });
}

/**
 * The SOAP envelope of a `multipart/related` reply; undefined for any other reply. An MTOM attachment takes
 * the place of its `xop:Include` as base64, and any other is added to the envelope, so that none is lost.
 */
export function envelopeIn({ headers, body }: HttpResponse): string | undefined {
    const type = headers['content-type'];
    if (typeof type !== 'string' || !RELATED.test(type)) return undefined;
    const { parts, isWhole } = splitMultipart(body, typeParameter(type, 'boundary') ?? '');
    const byId = new Map(parts.map((part) => [bareId(part.headers['content-id']), part]));
    const start = typeParameter(type, 'start');
    const root = (start === undefined ? undefined : byId.get(bareId(start))) ?? parts[0];
    const xml = root === undefined ? '' : decodeText(root).trimStart();
    if (!ENVELOPE_END.test(xml)) return undefined;
    if (!isWhole) throw new Error('it ends before its last MIME boundary.');
    const others = new Set(parts.filter((part) => part !== root));
    const envelope = xml.replace(XOP_INCLUDE, (_, _name, id: string) => {
        const part = byId.get(bareId(id));
        if (part === undefined) throw new Error(`it lacks the attachment "${id.slice(0, 80)}".`);
        // A second copy of each of many could make a small reply huge.
        if (!others.delete(part)) throw new Error(`it includes the attachment "${id.slice(0, 80)}" twice.`);
        return part.body.toString('base64');
    });
    return envelope.replace(ENVELOPE_END, (end) => [...others].map(attachmentXml).join('') + end);
}
