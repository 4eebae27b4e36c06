export const MANIFEST = 'tenfold.json';
/** ONNX Runtime for the web. A server would unpack a file that ends in .gz on the way. */
export const WASM_FILE = 'onnxruntime.wasm.gzip';
