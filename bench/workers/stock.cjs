// Hand-written connectors on the SDK's own server.
const { container, expressApp, initiateContainer, listen } = require('@orchesty/nodejs-sdk');
const nodes = require('./hand-written.cjs');

// The SDK has no setting for the interface.
const open = expressApp.listen.bind(expressApp);
expressApp.listen = (port, ready) => open(port, process.env.APP_HOST, ready);

initiateContainer();
for (const node of nodes) container.setNode(node);
listen();
