import type { Topology } from '../../src/topology/model';
import { drawn } from '../topology/support';

/** What a user can tell messages apart by. Equal items have the same, and so have the branches of a diamond. */
export interface Subject {
    id: string;
    user: string;
}

/** `read` gives another reply on each call, so the copies of a message that has passed it differ in their bodies. */
const SKETCHES = {
    batch: 'start -> batch:list -> post',
    'batch-after-batch': 'start -> batch:groups -> batch:groups#2 -> post',
    'batch-to-diamond': 'start -> batch:groups -> read, hold -> post',
    'hand-written-batch': 'start -> batch:mine.list -> post',
    'batch-after-hand-written': 'start -> batch:mine.list -> batch:groups -> post',
    'hand-written-after-batch': 'start -> batch:groups -> batch:mine.list -> post',
    chain: 'start -> read -> post -> post#2 -> mail',
    'fan-out': 'start -> read -> post, post#2, mail',
    'diamond-of-writes': 'start -> post -> mail, mail#2 -> post#2',
    // These branches meet before the write, so the node before it does not tell them apart.
    'diamond-of-reads': 'start -> on-ok -> read, read#2 -> read#3 -> post',
    'diamond-of-pass-throughs': 'start -> read -> on-ok#1, on-ok#2 -> hold#1 -> hold#2, post; hold#2 -> post',
    'diamond-of-hand-written': 'start -> mine.read#4 -> mine.read, mine.read#2, custom:mine.map -> mine.read#3 -> post',
    'pipeline-around-read': 'start -> batch:groups -> audited.read -> post',
    'pipeline-around-write': 'start -> read -> audited.post, audited.post#2 -> post',
    'pipeline-around-hand-written': 'start -> on-ok -> read, hold -> audited.mine -> post',
    'pipelines-in-line': 'start -> audited.read -> audited.post -> audited.mine',
    'shared-counter': 'start -> batch:groups -> numbered -> post',
};

export const TOPOLOGIES: Topology[] = Object.entries(SKETCHES).map(([name, lines]) => {
    const topology = drawn(lines, name);
    // Copies of a message must be able to reach a node together.
    return { ...topology, nodes: topology.nodes.map((node) => ({ ...node, settings: { rabbitPrefetch: '20' } })) };
});

const LISTS: Record<string, { pages: number; size: number }> = {
    list: { pages: 4, size: 10 },
    groups: { pages: 2, size: 4 },
    'mine.list': { pages: 2, size: 5 },
};

/** The pages of the batch `node` for the message `id`. Each starts with two equal items, which all pages share. */
export function pagesOf(node: string, id: string) {
    const { pages, size } = LISTS[node]!;
    return Array.from({ length: pages }, (_, page) =>
        Array.from({ length: size }, (_, index) => ({
            id: `${id}/${index < 3 ? 'same' : `${page}.${index}`}`,
            owner: index < 2 ? 'ann' : 'bob',
        })),
    );
}

/** The messages that `node` passes on for one that it gets. */
export function outputsOf(node: string, subject: Subject): Subject[] {
    if (!(node in LISTS)) return [subject];
    const items = pagesOf(node, subject.id).flat();
    return items.map(({ id, owner }) => ({ id, user: node === 'mine.list' ? owner : subject.user }));
}

/** The paths of the API that `node` and its pipeline write to, for each message. */
export function writesOf(node: string): string[] {
    const own = ['post', 'mail', 'audited.post'].includes(node) ? [`/${node}`] : [];
    return node.startsWith('audited.') ? [`/audit/${node}/Started`, ...own, `/audit/${node}/Ended`] : own;
}

function configuration(api: string) {
    const read = {
        implementation: { id: 'Http.Get', arguments: { url: `${api}/read` } },
        into: 'read',
    };
    const write = (path: string, parameters: string[] = []) => ({
        implementation: {
            id: 'Http.Post',
            arguments: { url: api + path, json: { user: '$(User)', body: '$(input)' } },
        },
        parameters,
        into: 'written',
    });
    const list = (node: string) => ({
        implementation: {
            id: 'Http.Get',
            arguments: { url: `${api}/list`, query: { node, id: '$(id)', page: '$(page)' } },
        },
        parameters: ['id'],
        split: 'items',
        paging: { type: 'page', more: 'more' },
    });
    return {
        effects: {
            read,
            numbered: read,
            'audited.read': read,
            post: write('/post'),
            mail: write('/mail'),
            'audited.post': write('/audited.post'),
            audit: write('/audit/$(node)/$(event)', ['node', 'event']),
            list: list('list'),
            groups: list('groups'),
        },
        processes: {
            audit: {
                on: ['Started', 'Ended'],
                effect: 'audit',
                parameters: { id: 'id', node: 'operation', event: 'event', entry: 'this' },
            },
            count: {
                on: ['Started'],
                scope: 'shared',
                state: { last: '(state.last ?? 0) + 1' },
                set: { number: 'state.last' },
            },
        },
        pipelines: {
            audited: { processes: ['audit'], operations: ['audited.*'] },
            numbered: { processes: ['count'], operations: ['numbered'] },
        },
    };
}

/** They only read, since a hand-written node runs again for each copy of a message. */
const handWritten = (api: string) => `
    import ABatchNode from '@orchesty/nodejs-sdk/dist/lib/Batch/ABatchNode';
    import ACommonNode from '@orchesty/nodejs-sdk/dist/lib/Commons/ACommonNode';
    import AConnector from '@orchesty/nodejs-sdk/dist/lib/Connector/AConnector';
    import RequestDto from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/RequestDto';

    const get = async (sender, dto, path) => (await sender.send(new RequestDto('${api}' + path, 'GET', dto))).getJsonBody();

    export class Read extends AConnector {
        getName() { return 'mine.read'; }
        async processAction(dto) {
            return dto.setJsonData({ id: dto.getJsonData().id, read: await get(this.getSender(), dto, '/read') });
        }
    }
    export class Audited extends Read {
        getName() { return 'audited.mine'; }
    }
    export class Mapper extends ACommonNode {
        getName() { return 'mine.map'; }
        processAction(dto) { return dto.setJsonData({ id: dto.getJsonData().id }); }
    }
    export class List extends ABatchNode {
        getName() { return 'mine.list'; }
        async processAction(dto) {
            const page = dto.getBatchCursor('1');
            const query = new URLSearchParams({ node: 'mine.list', id: dto.getJsonData().id, page });
            const { items, more } = await get(this.getSender(), dto, '/list?' + query);
            // Some items differ in nothing but their user.
            for (const { id, owner } of items) dto.addItem({ id }, owner, undefined, { 'x-owner': owner });
            return more ? dto.setBatchCursor(String(Number(page) + 1)) : dto.removeBatchCursor();
        }
    }`;

export function projectFiles(api: string) {
    return { 'connectors/effects.json': configuration(api), 'connectors/mine.ts': handWritten(api) };
}
