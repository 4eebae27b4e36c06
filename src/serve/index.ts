import type { ModelServer, ServeOptions } from './server.js';

/** Serves a model over HTTP, and resolves when it is warm. `model` is what `loadModel` takes. An alias is followed. */
export async function serveModel(model: string, options: ServeOptions = {}): Promise<ModelServer> {
  const { startServer } = await import('./server.js');
  return startServer(model, options);
}
