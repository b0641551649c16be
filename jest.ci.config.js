module.exports = { preset: 'ts-jest', roots: ['<rootDir>/test/ci'], testTimeout: 600_000 };
