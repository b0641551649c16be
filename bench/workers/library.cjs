// An SDK worker that has adopted the library: the configured nodes, and a hand-written one beside them.
const { container, initiateContainer } = require('@orchesty/nodejs-sdk');
const { listen, registerEffects } = require('../../dist');
const [lookup] = require('./hand-written.cjs');

initiateContainer();
container.setNode(Object.assign(lookup, { getName: () => 'hand-written' }));
registerEffects(container, { connectors: process.argv[2] });
void listen();
