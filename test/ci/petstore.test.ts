import { join } from 'node:path';
import { startApi } from '../support/api';
import { tempFolder } from '../support/cleanup';
import { runCli } from '../support/cli';
import { startEffects } from '../support/worker';

const pet = {
    id: 7,
    name: 'Rex',
    category: { id: 1, name: 'Dogs' },
    photoUrls: ['a.png'],
    tags: [{ id: 2 }],
    status: 'sold',
};
const order = { id: 3, petId: 7, quantity: 1, shipDate: '2030-01-31T12:00:00Z', status: 'placed', complete: false };
const user = { id: 5, username: 'a b', email: 'a@shop.example', password: 'pw', userStatus: 1 };
const bearer = { authorization: 'Bearer token-1' };
const key = { api_key: 'key-1' };

/** The message, then the request line, credentials and body that it must give. */
const CASES: Record<string, [unknown, string, object, unknown?]> = {
    updatePet: [pet, 'PUT /pet', bearer, pet],
    addPet: [pet, 'POST /pet', bearer, pet],
    findPetsByStatus: [{ status: 'sold' }, 'GET /pet/findByStatus?status=sold', bearer],
    findPetsByTags: [{ tags: ['a', 'b&c'] }, 'GET /pet/findByTags?tags=a&tags=b%26c', bearer],
    getPetById: ['{"petId": 9007199254740993}', 'GET /pet/9007199254740993', key],
    updatePetWithForm: [{ petId: 7, name: 'Rex' }, 'POST /pet/7?name=Rex', bearer],
    deletePet: [{ petId: 7, api_key: 'own' }, 'DELETE /pet/7', { ...bearer, api_key: 'own' }],
    uploadFile: [
        { petId: 7, additionalMetadata: 'x', body: '/wCA' },
        'POST /pet/7/uploadImage?additionalMetadata=x',
        bearer,
        Buffer.from([255, 0, 128]),
    ],
    getInventory: [{}, 'GET /store/inventory', key],
    placeOrder: [order, 'POST /store/order', {}, order],
    getOrderById: [{ orderId: 3 }, 'GET /store/order/3', {}],
    deleteOrder: [{ orderId: 3 }, 'DELETE /store/order/3', {}],
    createUser: [user, 'POST /user', {}, user],
    createUsersWithListInput: [[user], 'POST /user/createWithList', {}, [user]],
    loginUser: [{ username: 'a b', password: 'p&w' }, 'GET /user/login?username=a%20b&password=p%26w', {}],
    logoutUser: [{}, 'GET /user/logout', {}],
    getUserByName: [{ username: 'a/b' }, 'GET /user/a%2Fb', {}],
    updateUser: [user, 'PUT /user/a%20b', {}, user],
    deleteUser: [{ username: 'a b' }, 'DELETE /user/a%20b', {}],
};

test('the Petstore imports to 19 effects that pass the check and send the right requests', async () => {
    const api = await startApi();
    const env = { PETSTORE_BASE_URL: `${api.url}/v3`, PETSTORE_TOKEN: 'token-1', PETSTORE_API_KEY: 'key-1' };
    const { stdout } = await runCli(['import', 'openapi', join(process.env.SHARED_DIR!, 'samples/petstore.yaml')], {
        cwd: tempFolder({}),
    });
    const config = JSON.parse(stdout);
    expect(Object.keys(config.effects)).toEqual(Object.keys(CASES).map((name) => `petstore.${name}`));
    const checked = await runCli(['check', '--connectors', 'petstore.json'], {
        cwd: tempFolder({ 'petstore.json': stdout }),
        env,
    });
    expect(checked).toMatchObject({ code: 0, stderr: 'No mistakes in 19 nodes.\n' });

    const worker = await startEffects(config, { env });
    for (const [name, [message, line, credentials, expected]] of Object.entries(CASES)) {
        expect((await worker.call(`petstore.${name}`, message)).headers['effect-outcome']).toBe('ok');
        const { method, url, headers, body, bytes } = api.requests.at(-1)!;
        const isBytes = Buffer.isBuffer(expected);
        expect(`${method} ${url}`).toBe(line.replace(' ', ' /v3'));
        expect({ authorization: headers.authorization, api_key: headers.api_key }).toEqual(credentials);
        expect(headers['content-type']).toBe(expected && (isBytes ? 'application/octet-stream' : 'application/json'));
        expect(isBytes ? bytes : body && JSON.parse(body)).toEqual(expected ?? '');
    }
    expect(api.requests).toHaveLength(19);
});
