// A worker on the SDK's own container, with a hand-written application and connector. It prints its URL first.
const { container, initiateContainer } = require('@orchesty/nodejs-sdk');
const { listen, registerEffects } = require('../../dist');

const sdk = (path) => require(`@orchesty/nodejs-sdk/dist/lib/${path}`);
const [Field, Form, FormStack] = ['Field', 'Form', 'FormStack'].map(
    (name) => sdk(`Application/Model/Form/${name}`).default,
);
const RequestDto = sdk('Transport/Curl/RequestDto').default;
const api = process.env.API;

class Legacy extends sdk('Authorization/Type/OAuth2/AOAuth2Application').default {
    getName = () => 'legacy';
    getPublicName = () => 'Legacy';
    getDescription = () => '';
    getAuthUrl = () => `${api}/consent`;
    getTokenUrl = () => `${api}/token`;
    getScopes = () => ['read'];

    getFormStack() {
        const form = new Form('authorization_form', 'Authorization');
        for (const name of ['client_id', 'client_secret', 'shop'])
            form.addField(new Field('text', name, name, null, true));
        return new FormStack().addForm(form);
    }

    getRequestDto(dto, install, method, url) {
        return new RequestDto(url, method, dto, undefined, { Authorization: `Bearer ${this.getAccessToken(install)}` });
    }

    syncWho(request) {
        return { agent: request.get('host') };
    }
}

class Own extends sdk('Connector/AConnector').default {
    getName = () => 'own';

    async processAction(dto) {
        const install = await this.getApplicationInstallFromProcess(dto);
        const request = await this.getApplication().getRequestDto(dto, install, 'POST', 'orders', { n: 1 });
        return dto.setData((await this.getSender().send(request)).getBody());
    }
}

initiateContainer();
registerEffects(container, { connectors: process.argv[2] });
container.setApplication(new Legacy(container.get(sdk('Authorization/Provider/OAuth2/OAuth2Provider').OAuth2Provider)));
container.setNode(new Own(), container.getApplication('crm'));
listen({ local: true }).then(({ url }) => console.log(url));
