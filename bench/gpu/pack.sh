#!/bin/sh
# Packs the GPU benchmark with this machine's Node.js and ONNX Runtime: sh bench/gpu/pack.sh FILE.tar.xz
# On a machine of the same kind: tar -xf FILE.tar.xz && gpu-bench/node gpu-bench/main.mjs --python python3
set -e
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
to="$scratch/gpu-bench"
native="onnxruntime-node/bin/napi-v6/$(node -p 'process.platform + "/" + process.arch')"
mkdir -p "$to/node_modules/$native"
npx esbuild bench/gpu/main.ts --bundle --platform=node --format=esm --log-level=error --outfile="$to/main.mjs"
cp bench/gpu/peer.py "$(node -p process.execPath)" "$to"
cp -RL node_modules/onnxruntime-common "$to/node_modules"
cp -RL node_modules/onnxruntime-node/dist node_modules/onnxruntime-node/package.json "$to/node_modules/onnxruntime-node"
find "node_modules/$native" -type f ! -name '*providers_cuda*' ! -name '*providers_tensorrt*' -exec cp {} "$to/node_modules/$native" \;
tar -cJf "$1" -C "$scratch" gpu-bench
