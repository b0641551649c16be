module.exports = {
    preset: 'ts-jest',
    roots: ['<rootDir>/test'],
    // Suites that need database servers, a browser or minutes of time run from jest.ci.config.js.
    testPathIgnorePatterns: ['<rootDir>/test/ci/'],
    testTimeout: 60_000,
};
