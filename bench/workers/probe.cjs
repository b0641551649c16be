// Loaded into each measured process. It reports the process's own use, all threads included, and only when asked.
process.on('message', (request) => {
    if (request === 'collect') globalThis.gc();
    const { user, system } = process.cpuUsage();
    process.send({ cpu: user + system, ...process.memoryUsage() });
});
process.on('disconnect', () => process.exit());
