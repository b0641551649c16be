import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { oneEffect, problemsOf, startEffects } from '../support/worker';

async function lookup(content: string | Buffer, args: object = {}) {
    const config = oneEffect(
        'Csv.Lookup',
        { file: 'a.csv', where: { zip: '$(zip)' }, settle: 0, ...args },
        { parameters: ['zip?'] },
    );
    const worker = await startEffects(config, { files: { 'a.csv': content } });
    return { find: (zip?: unknown) => worker.call('e', { zip }), path: join(worker.folder, 'a.csv') };
}

test.each([
    ['clean', 'zip,city\n0800,"Høje, T"\n'],
    ['BOM, semicolons and CRLF', '\uFEFFzip;city\r\n0800;Høje, T\r\n'],
    ['tabs and CR', 'zip\tcity\r0800\tHøje, T'],
    ['a sep= line', 'sep=|\nzip|city\n0800|Høje, T\n'],
    ['a title and blank rows', 'Towns, by zip;\n\n;\nzip;city\n;\n0800;Høje, T\n\n'],
    ['a title that is a column name', 'Zip\nzip;city\n0800;Høje, T\n'],
    ['UTF-16, as Excel saves Unicode text', Buffer.from('\uFEFFzip\tcity\r\n0800\tHøje, T\r\n', 'utf16le')],
    ['header case and padding', ' ZIP , City ,\n 0800 , "Høje, T" ,\n'],
])('%s', async (_, content) => {
    const { find } = await lookup(content, { columns: ['zip', 'city'] });
    expect((await find('0800')).json).toEqual([{ zip: '0800', city: 'Høje, T' }]);
});

describe('a guess of delimiter or header never drops or shifts a row', () => {
    const all = async (content: string, args = {}) => (await lookup(content, { where: {}, ...args })).find();
    const TEA = [{ Item: 'Tea', Price: '1,50', Stock: '3' }];

    test.each([
        ['Item;Price, EUR\nTea;1,50\n', [{ Item: 'Tea', 'Price, EUR': '1,50' }]],
        ['Item\tPrice,EUR\nTea\t1,50\n', [{ Item: 'Tea', 'Price,EUR': '1,50' }]],
        ['Item;Price, EUR, net\nTea;1,50\n', [{ Item: 'Tea', 'Price, EUR, net': '1,50' }]],
        ['Price list;2026;\nItem;Price;Stock\nTea;1,50;3\n', TEA],
        ['Prices, net\n\nItem;Price;Stock\nTea;1,50;3\n', TEA],
        ['#TYPE Product\n"Item","Price","Stock"\n"Tea","1,50","3"\n', TEA],
        [',Item,Price,Stock\n0,Tea,"1,50",3\n', TEA],
        ['Item,2025,2026\nTea,1,2\n', [{ Item: 'Tea', 2025: '1', 2026: '2' }]],
        [
            'id,tags\n1,a|b\n2,c;d\n',
            [
                { id: '1', tags: 'a|b' },
                { id: '2', tags: 'c;d' },
            ],
        ],
        ['Name\nBo\n', [{ Name: 'Bo' }]],
    ])('%j is read', async (content, rows) => expect((await all(content)).json).toEqual(rows));

    test.each([
        ['a;b,c\nx;y,z\n', { delimiter: ';' }, [{ a: 'x', 'b,c': 'y,z' }]],
        ['Price\n1,50\n', { delimiter: ';' }, [{ Price: '1,50' }]],
        ['Name\nSmith, Jo\n', { delimiter: ';' }, [{ Name: 'Smith, Jo' }]],
        ['Staff;North;\nName;City;Team\nBo;Rome;A\n', { headerRow: 2 }, [{ Name: 'Bo', City: 'Rome', Team: 'A' }]],
        ['Name;City;\nBo;Rome;left\n', { headerRow: 1 }, [{ Name: 'Bo', City: 'Rome' }]],
        ['Price list;2026\nItem;Stock\nTea;3\n', { headerRow: 2 }, [{ Item: 'Tea', Stock: '3' }]],
        ['Made by;Bo\n\nItem;Stock\nTea;3\n', { headerRow: 3 }, [{ Item: 'Tea', Stock: '3' }]],
    ])('%j asks for %j', async (content, args, rows) => {
        expect((await all(content)).headers['effect-reason']).toContain(`"${Object.keys(args)[0]}"`);
        expect((await all(content, args)).json).toEqual(rows);
    });
});

test('every match comes in order, and no match is 404', async () => {
    const rows = Array.from({ length: 3000 }, (_, index) => `${index % 1100},${index}`);
    const { find } = await lookup(`zip,n\n,blank\n${rows.join('\n')}`);
    expect((await find(1023)).json.map(({ n }: any) => n)).toEqual(['1023', '2123']);
    for (const zip of ['01', undefined]) expect((await find(zip)).headers['effect-status']).toBe('404');
});

test('another encoding is read when it is named', async () => {
    const { find } = await lookup(Buffer.from('zip,city\nÅ,\x80\n', 'latin1'), {
        encoding: 'windows-1252',
        ignoreCase: true,
    });
    expect((await find('å')).json).toEqual([{ zip: 'Å', city: '€' }]);
});

test.each([
    [Buffer.from('zip,city\n1,Å\n', 'latin1'), '"encoding"'],
    [Buffer.from('zip,city\n', 'utf16le'), '"encoding"'],
    ['Zip;2026;\nzip;city;area\n1;a;b\n', 'row 1 or row 2. Set "headerRow"'],
    ['zips,city\n1,a\n', 'no column "zip". Did you mean "zips"?'],
    ['zip,city\n1,a\n2,b,c\n', 'row 3 has 3 cells'],
    ['zip,city\n1,"a\n2,b\n', 'a quote in row 2 is never closed'],
    ['zip,city\n1,a\n2', 'ends in the middle of row 3'],
    ['zip,a,a\n1,2,3\n', 'two columns named "a"'],
    ['', 'no header row'],
])('bad file %# is refused with its cause', async (content, expected) => {
    expect((await (await lookup(content)).find(1)).headers['effect-reason']).toContain(expected);
});

test('a changed file is read again, but not before its writer has finished', async () => {
    const { find, path } = await lookup('zip,city\n1,Old\n', { settle: 0.4 });
    expect((await find(1)).json[0].city).toBe('Old');
    writeFileSync(path, 'zip,city\n1,Ne');
    const [reply] = await Promise.all([find(1), sleep(50).then(() => appendFileSync(path, 'w\n'))]);
    expect(reply.json[0].city).toBe('New');
    rmSync(path);
    expect((await find(1)).code).toBe('1001');
});

test('a message cannot choose the file', () => {
    expect(problemsOf(oneEffect('Csv.Lookup', { file: '$(name).csv' }, { parameters: ['name'] }))).toEqual([
        expect.stringContaining('cannot depend on $(name)'),
    ]);
});
