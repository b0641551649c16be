import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { choices } from '../base/suggest';
import type { Site } from '../config/site';
import { toText } from '../language/json';
import { isRecord, type Value, type ValueRecord } from '../language/value';
import { requireConfigured } from './configured';
import { bytesOfContent, CONTENT_FIELDS, FILE_FIELDS, FileOnDisk } from './files';

const SOURCES = [...CONTENT_FIELDS, 'path'];
const KEYS = new Map([...FILE_FIELDS, 'path'].map((key) => [key.toLowerCase(), key])).set('value', 'content');

function fromDisk({ path, ...file }: ValueRecord, site: Site): ValueRecord {
    const template = site.template(toText(path));
    requireConfigured(template, site);
    const written = template.constant ?? template.source;
    const resolved = site.resolvePath(written);
    if (template.constant !== undefined && !existsSync(resolved))
        site.warn(`The file ${written} does not exist. Whatever needs it will fail.`);
    return { filename: basename(written).replaceAll('$(', () => '$$('), ...file, content: new FileOnDisk(resolved) };
}

/**
 * Brings the files that are written out in the configuration to the shape that `attachedOf` reads, and reports one
 * that would not be sent as a file. Unless `onlyFiles` is set, an object that nothing marks as a file stays as it is.
 */
export function withWrittenFiles(written: Value, site: Site, onlyFiles = false): Value {
    if (Array.isArray(written)) return written.map((item, index) => withWrittenFiles(item, site.at(index), onlyFiles));
    if (!isRecord(written)) return written;
    const file = Object.fromEntries(
        Object.entries(written).map(([key, value]) => [KEYS.get(key.toLowerCase()) ?? key, value]),
    );
    const unknown = Object.keys(written).find((key) => !KEYS.has(key.toLowerCase()));
    const isMarked = ['contentType', 'path', 'encoding'].some((key) => key in file) && unknown === undefined;
    if (!onlyFiles && !('filename' in file) && !isMarked) return written;

    const [source, second] = SOURCES.filter((key) => key in file);
    const asJson = onlyFiles ? '' : ' For a JSON part, write {"contentType": "application/json", "content": {…}}.';
    if (source === undefined || second !== undefined) site.error(`A file needs one of ${choices(SOURCES)}.${asJson}`);
    else if (unknown !== undefined && source !== 'base64')
        site.at(unknown).error(`A file has no "${unknown}".${asJson}`, 'key');
    else if (source === 'path') return fromDisk(file, site.at('path'));
    const encoding = toText(file.encoding);
    if (!encoding.includes('$(')) site.at('encoding').attempt(() => bytesOfContent('', encoding, 'a file'));
    // A message's own object needs a name or a type to count as a file, and so does this one when it is read.
    return 'filename' in file || 'contentType' in file || 'base64' in file
        ? file
        : { contentType: onlyFiles ? 'text/plain' : 'application/octet-stream', ...file };
}
