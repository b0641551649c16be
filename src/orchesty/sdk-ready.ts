import { loadSdkConfig } from './sdk';

// Import this file above any SDK module that reads the environment.
loadSdkConfig();
