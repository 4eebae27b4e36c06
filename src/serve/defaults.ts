export const SERVE_DEFAULTS = { host: '127.0.0.1', port: 7020, maxBody: 2 ** 20, maxTexts: 256, maxQueue: 512 };
