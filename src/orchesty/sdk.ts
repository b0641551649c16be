// All that we use of the SDK, which is the worker's own and may be any version from 4.2.30 to 5.x.
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import type SdkAApplication from '@orchesty/nodejs-sdk/dist/lib/Application/Base/AApplication';
import type SdkApplicationType from '@orchesty/nodejs-sdk/dist/lib/Application/Base/ApplicationTypeEnum';
import type { ApplicationInstall as SdkApplicationInstall } from '@orchesty/nodejs-sdk/dist/lib/Application/Database/ApplicationInstall';
import type SdkApplicationInstallRepository from '@orchesty/nodejs-sdk/dist/lib/Application/Database/ApplicationInstallRepository';
import type SdkWebhook from '@orchesty/nodejs-sdk/dist/lib/Application/Database/Webhook';
import type SdkWebhookRepository from '@orchesty/nodejs-sdk/dist/lib/Application/Database/WebhookRepository';
import type SdkField from '@orchesty/nodejs-sdk/dist/lib/Application/Model/Form/Field';
import type SdkFieldType from '@orchesty/nodejs-sdk/dist/lib/Application/Model/Form/FieldType';
import type SdkForm from '@orchesty/nodejs-sdk/dist/lib/Application/Model/Form/Form';
import type SdkFormStack from '@orchesty/nodejs-sdk/dist/lib/Application/Model/Form/FormStack';
import type SdkWebhookSubscription from '@orchesty/nodejs-sdk/dist/lib/Application/Model/Webhook/WebhookSubscription';
import type SdkAuthorizationType from '@orchesty/nodejs-sdk/dist/lib/Authorization/AuthorizationTypeEnum';
import type { OAuth2Provider as SdkOAuth2Provider } from '@orchesty/nodejs-sdk/dist/lib/Authorization/Provider/OAuth2/OAuth2Provider';
import type SdkABatchNode from '@orchesty/nodejs-sdk/dist/lib/Batch/ABatchNode';
import type SdkCacheService from '@orchesty/nodejs-sdk/dist/lib/Cache/CacheService';
import type SdkCommonLoader from '@orchesty/nodejs-sdk/dist/lib/Commons/CommonLoader';
import type SdkAConnector from '@orchesty/nodejs-sdk/dist/lib/Connector/AConnector';
import type SdkCryptManager from '@orchesty/nodejs-sdk/dist/lib/Crypt/CryptManager';
import type SdkWindWalkerCrypt from '@orchesty/nodejs-sdk/dist/lib/Crypt/Impl/WindWalkerCrypt';
import type SdkDIContainer from '@orchesty/nodejs-sdk/dist/lib/DIContainer/Container';
import type SdkOnRepeatException from '@orchesty/nodejs-sdk/dist/lib/Exception/OnRepeatException';
import type SdkOnStopAndFailException from '@orchesty/nodejs-sdk/dist/lib/Exception/OnStopAndFailException';
import type SdkDatabaseClient from '@orchesty/nodejs-sdk/dist/lib/Storage/Database/Client';
import type SdkTopologyRunner from '@orchesty/nodejs-sdk/dist/lib/Topology/TopologyRunner';
import type SdkCurlSender from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/CurlSender';
import type SdkRequestDto from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/RequestDto';
import type SdkResponseDto from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/ResponseDto';
import type SdkAnnotation from '@orchesty/nodejs-sdk/dist/lib/Utils/Annotation';
import type SdkAProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/AProcessDto';
import type SdkBatchProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/BatchProcessDto';
import type SdkProcessDto from '@orchesty/nodejs-sdk/dist/lib/Utils/ProcessDto';
import type * as Config from '@orchesty/nodejs-sdk/dist/lib/Config/Config';
import type * as ResultCodeRange from '@orchesty/nodejs-sdk/dist/lib/Transport/Curl/ResultCodeRange';
import { EffectError, messageOf, systemCodeOf } from '../base/errors';
import { deferringPackages } from './sdk-packages';
import { loadWithPlaceholders } from './sdk-placeholders';

export type { IWebhookApplication } from '@orchesty/nodejs-sdk/dist/lib/Application/Base/IWebhookApplication';
export type { IApplicationSettings } from '@orchesty/nodejs-sdk/dist/lib/Application/Database/ApplicationInstall';
export type { IForm } from '@orchesty/nodejs-sdk/dist/lib/Application/Model/Form/Form';
export type { IOAuth2Application } from '@orchesty/nodejs-sdk/dist/lib/Authorization/Type/OAuth2/IOAuth2Application';
export type { default as ANode } from '@orchesty/nodejs-sdk/dist/lib/Commons/ANode';
export type { default as ACommonConnector } from '@orchesty/nodejs-sdk/dist/lib/Connector/ACommonConnector';
export type { default as Metrics } from '@orchesty/nodejs-sdk/dist/lib/Metrics/Metrics';
export type { HttpMethods } from '@orchesty/nodejs-sdk/dist/lib/Transport/HttpMethods';
export type { IBatchMessage } from '@orchesty/nodejs-sdk/dist/lib/Utils/BatchProcessDto';

const PACKAGE = '@orchesty/nodejs-sdk';
const SUPPORTED = 'orchesty-effects works with versions 4.2.30 to 5.x';

function locate(): string {
    try {
        return require.resolve(PACKAGE);
    } catch {
        throw new EffectError('configuration', `${PACKAGE} is not installed. Run "npm install ${PACKAGE}".`);
    }
}

/** Loads a module as the SDK itself would, such as its own copy of axios. */
export const requireFromSdk = createRequire(locate());

const { version } = requireFromSdk('../../package.json') as { version: string };

/** From version 5, an install belongs to a worker's name, and a worker may be reached through a tunnel. */
export const isSdk5 = parseInt(version, 10) >= 5;

function lacking(part: string): EffectError {
    return new EffectError('configuration', `${PACKAGE} ${version} has no ${part}. ${SUPPORTED}.`);
}

function load(path: string): Record<string, unknown> {
    try {
        return requireFromSdk(path) as Record<string, unknown>;
    } catch (error) {
        const isThatModule = systemCodeOf(error) === 'MODULE_NOT_FOUND' && messageOf(error).includes(`'${path}'`);
        throw isThatModule ? lacking(`module ${basename(path)}`) : error;
    }
}

/** One export of a module. `members` are those that we call or replace, on it or on its instances. */
function take(path: string, members = '', name = 'default'): unknown {
    const part = load(path)[name] as { prototype?: object } | undefined;
    const title = name === 'default' ? basename(path) : name;
    if (part === undefined) throw lacking(title);
    const missing = members.match(/\w+/g)?.find((member) => !(member in part || member in (part.prototype ?? {})));
    if (missing !== undefined) throw lacking(`${title}.${missing}`);
    return part;
}

// First, since the other modules read it as they load.
export const sdkConfig = loadWithPlaceholders(
    () =>
        ({
            appOptions: take('./Config/Config', 'debug', 'appOptions'),
            cryptOptions: take('./Config/Config', 'secret', 'cryptOptions'),
            orchestyOptions: take(
                './Config/Config',
                'backend startingPoint workerApi orchestyApiKey',
                'orchestyOptions',
            ),
        }) as Pick<typeof Config, 'appOptions' | 'cryptOptions' | 'orchestyOptions'>,
);

// These bring in all that imports those packages.
deferringPackages(requireFromSdk, () => ['./Application/Base/AApplication', './DIContainer/Container'].map(load));

export type AApplication = SdkAApplication;
export const AApplication = take(
    './Application/Base/AApplication',
    'getApplicationForms saveApplicationForms savePassword toArray',
) as typeof SdkAApplication;
export type ApplicationType = SdkApplicationType;
export const ApplicationType = take(
    './Application/Base/ApplicationTypeEnum',
    'CRON WEBHOOK',
) as typeof SdkApplicationType;
export type ApplicationInstall = SdkApplicationInstall;
export const ApplicationInstall = take(
    './Application/Database/ApplicationInstall',
    'getSettings setSettings setEncryptedSettings getNonEncryptedSettings isEnabled toArray',
    'ApplicationInstall',
) as typeof SdkApplicationInstall;
export const ApplicationInstallRepository = take(
    './Application/Database/ApplicationInstallRepository',
    'findByNameAndUser clearCache decorateQuery',
) as typeof SdkApplicationInstallRepository;
export type Webhook = SdkWebhook;
export const Webhook = take('./Application/Database/Webhook') as typeof SdkWebhook;
export const WebhookRepository = take(
    './Application/Database/WebhookRepository',
    'decorateQuery',
) as typeof SdkWebhookRepository;
export type Field = SdkField;
export const Field = take('./Application/Model/Form/Field', 'setChoices setDescription setReadOnly') as typeof SdkField;
export type FieldType = SdkFieldType;
export const FieldType = take('./Application/Model/Form/FieldType', 'TEXT PASSWORD') as typeof SdkFieldType;
export type Form = SdkForm;
export const Form = take('./Application/Model/Form/Form', 'addField getFields') as typeof SdkForm;
export type FormStack = SdkFormStack;
export const FormStack = take('./Application/Model/Form/FormStack', 'addForm getForms') as typeof SdkFormStack;
export type WebhookSubscription = SdkWebhookSubscription;
export const WebhookSubscription = take(
    './Application/Model/Webhook/WebhookSubscription',
    'getName getParameters',
) as typeof SdkWebhookSubscription;
export type AuthorizationType = SdkAuthorizationType;
export const AuthorizationType = take(
    './Authorization/AuthorizationTypeEnum',
    'BASIC OAUTH2',
) as typeof SdkAuthorizationType;
export const OAuth2Provider = take(
    './Authorization/Provider/OAuth2/OAuth2Provider',
    '',
    'OAuth2Provider',
) as typeof SdkOAuth2Provider;
export type ABatchNode = SdkABatchNode;
export const ABatchNode = take(
    './Batch/ABatchNode',
    'setDb setSender getSender getApplicationName',
) as typeof SdkABatchNode;
export const CacheService = take('./Cache/CacheService') as typeof SdkCacheService;
export const CommonLoader = take('./Commons/CommonLoader', 'getList') as typeof SdkCommonLoader;
export type AConnector = SdkAConnector;
export const AConnector = take(
    './Connector/AConnector',
    'setDb setSender getSender getApplicationName',
) as typeof SdkAConnector;
export type CryptManager = SdkCryptManager;
export const CryptManager = take('./Crypt/CryptManager', 'encrypt decrypt') as typeof SdkCryptManager;
export type WindWalkerCrypt = SdkWindWalkerCrypt;
export const WindWalkerCrypt = take('./Crypt/Impl/WindWalkerCrypt') as typeof SdkWindWalkerCrypt;
export type DIContainer = SdkDIContainer;
export const DIContainer = take(
    './DIContainer/Container',
    'get set has getNamed setNamed hasNamed getAllByPrefix getApplication setApplication getRepository',
) as typeof SdkDIContainer;
export type OnRepeatException = SdkOnRepeatException;
export const OnRepeatException = take(
    './Exception/OnRepeatException',
    'getInterval setInterval getMaxHops',
) as typeof SdkOnRepeatException;
export const OnStopAndFailException = take('./Exception/OnStopAndFailException') as typeof SdkOnStopAndFailException;
export type DatabaseClient = SdkDatabaseClient;
export const DatabaseClient = take('./Storage/Database/Client', 'getApplicationRepository') as typeof SdkDatabaseClient;
export const TopologyRunner = take('./Topology/TopologyRunner') as typeof SdkTopologyRunner;
export type CurlSender = SdkCurlSender;
export const CurlSender = take('./Transport/Curl/CurlSender', 'send handleByResultCode') as typeof SdkCurlSender;
export type RequestDto = SdkRequestDto;
export const RequestDto = take(
    './Transport/Curl/RequestDto',
    'getUrl getMethod getHeaders getBody getTimeout setTimeout getDebugInfo',
) as typeof SdkRequestDto;
export type ResponseDto<Body = unknown> = SdkResponseDto<Body>;
export const ResponseDto = take(
    './Transport/Curl/ResponseDto',
    'getResponseCode getReason getHeaders getBody getBuffer',
) as typeof SdkResponseDto;
export const Annotation = take('./Utils/Annotation', 'getAllMethods') as typeof SdkAnnotation;
export type AProcessDto = SdkAProcessDto;
export const AProcessDto = take(
    './Utils/AProcessDto',
    'getData getBridgeData getHeaders setHeaders setFree setCurrentApp',
) as typeof SdkAProcessDto;
export type BatchProcessDto = SdkBatchProcessDto;
export const BatchProcessDto = take(
    './Utils/BatchProcessDto',
    'setBridgeData getMessages setMessages',
) as typeof SdkBatchProcessDto;
export type ProcessDto = SdkProcessDto;
export const ProcessDto = take('./Utils/ProcessDto', 'setData setUser') as typeof SdkProcessDto;
export const defaultRanges = take(
    './Transport/Curl/ResultCodeRange',
    '',
    'defaultRanges',
) as typeof ResultCodeRange.defaultRanges;

/** Its log writes through the member `logger`. */
export const sdkLogger = take('./Logger/Logger', 'logger') as { logger: object };

type Transform = (this: unknown, data: unknown, headers: unknown) => unknown;

/** The little that is used of the SDK's own copy of axios. */
interface Axios {
    readonly defaults: { readonly adapter?: unknown; readonly transformRequest: Transform | Transform[] };
    readonly AxiosHeaders: new (headers: object) => { get(name: string): unknown };
}

export const axios = take('axios', 'defaults AxiosHeaders') as Axios;

/** Its container and its express app. Loaded on first use, since it builds them as it loads. */
export function loadSdkRoot(): unknown {
    return load('./index');
}

/** What the SDK's own `/metrics` gives: its process metrics, and those that a worker's code has registered. */
export function sdkMetrics(): Promise<string> {
    return (load('prom-client') as { register: { metrics(): Promise<string> } }).register.metrics();
}
