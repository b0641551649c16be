import { DIContainer, ProcessDto } from '../../src/orchesty/sdk';
import { registerEffects } from '../../src';
import { container, initiateContainer } from '@orchesty/nodejs-sdk';
import ABatchNode from '@orchesty/nodejs-sdk/dist/lib/Batch/ABatchNode';
import AConnector from '@orchesty/nodejs-sdk/dist/lib/Connector/AConnector';
import NodeTester from '@orchesty/nodejs-sdk/dist/test/Testers/NodeTester';
import { afterTest, tempFolder } from '../support/cleanup';
import { freshSqliteUrl } from '../support/stores';
import { bridgeHeaders } from '../support/worker';
import { receive, RESUME } from '../waits/support';

test("each effect is a subclass of its own in the SDK's container, on one sender, and runs under NodeTester", async () => {
    // Nothing listens on this port: the reply must come from the tester's mock.
    const implementation = { id: 'Http.Get', arguments: { url: 'http://127.0.0.1:9/companies/$(cvr)' } };
    const outputs = [{ status: [200], transformer: 'json', expression: 'company' }];
    const connectors = tempFolder({
        'crm.json': {
            effects: {
                'crm.company': { implementation, parameters: ['cvr'], outputs },
                'crm.all': { implementation, parameters: ['cvr'], split: '' },
            },
            activities: { lookup: { effect: 'crm.company' } },
        },
    });
    initiateContainer();
    const effects = registerEffects(container, { connectors, environment: {} });
    afterTest(() => effects.close());

    const nodes = [
        container.getConnector('crm.company'),
        container.getConnector('lookup'),
        container.getBatch('crm.all'),
    ];
    expect(
        nodes.map((node) => [
            node.constructor.name,
            Object.getPrototypeOf(node.constructor),
            (node as any).sender === effects.sender,
        ]),
    ).toEqual([
        ['CrmCompanyEffect', AConnector, true],
        ['LookupEffect', AConnector, true],
        ['CrmAllEffect', ABatchNode, true],
    ]);
    await new NodeTester(container, __filename).testConnector('crm.company');
});

test('without our listen a wait with resume refuses its message, which nothing would bring back', async () => {
    const connectors = tempFolder({ 'wait.json': { effects: { wait: receive({ resume: RESUME }) } } });
    const own = new DIContainer();
    const environment = { STARTING_POINT_URL: 'http://127.0.0.1:9', EFFECTS_STORE: freshSqliteUrl() };
    const effects = registerEffects(own, { connectors, environment, writeLog: () => undefined });
    afterTest(() => effects.close());
    const dto = await own.getConnector('wait').processAction(new ProcessDto().setHeaders(bridgeHeaders()));
    expect(dto.getHeaders()).toMatchObject({
        'result-code': '1006',
        'result-message': expect.stringContaining('listen()'),
    });
});
