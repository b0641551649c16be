import { contrast } from '../../src/cases/contrast';
import type { Observed } from '../../src/cases/drive';

const sending = (body: string, type: string) =>
    ({
        result: 'continue',
        headers: {},
        requests: [{ headers: { 'content-type': type }, body }],
    }) as unknown as Observed;

test.each([
    ['<a x="1" y="2"><b></b></a>', '<?xml version="1.0"?>\n<a y="2"  x="1"><b/></a>', 'text/xml', 0],
    ['<a x="1"/>', '<a x="2"/>', 'text/xml', 1],
    ['<a><b/><c/></a>', '<a><c/><b/></a>', 'text/xml', 1],
    ['<a></a>', '<a/>', 'text/plain', 1],
])('--against finds between %s and %s, as %s, %i differences', (handWritten, configured, type, count) => {
    expect(contrast(sending(handWritten, type), sending(configured, type))).toHaveLength(count);
});

test.each([
    ['***1234', '4111111111111234'],
    ['***', 'anything'],
])('--against takes the stars in %s for text', (handWritten, configured) => {
    expect(contrast(sending(handWritten, 'text/plain'), sending(configured, 'text/plain'))).toHaveLength(1);
});
