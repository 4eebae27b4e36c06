#!/bin/sh
# Builds both images with Buildah, which needs no daemon, and trains, predicts and serves in them:
#   npm run test:image [-- BASE_IMAGE]
# The model learns in the container's own process, so that it needs no Temporal server and no download.
set -eu
export BUILDAH_ISOLATION="${BUILDAH_ISOLATION:-chroot}"
trap 'buildah rm tenfold-test-cpu tenfold-test-gpu > /dev/null' EXIT

for target in cpu gpu; do
  buildah build --layers --file infra/docker/Dockerfile --target $target ${1:+--build-arg BASE="$1"} --tag tenfold-$target .
  buildah from --name tenfold-test-$target --pull-never tenfold-$target
done

buildah run tenfold-test-cpu -- node --input-type=module --eval "
  import assert from 'node:assert';
  import { serveModel, train } from '/app/dist/api/index.js';
  const texts = { yes: ['yes please', 'yes do', 'oh yes', 'yes'], no: ['no thanks', 'no never', 'oh no', 'no'] };
  const rows = Object.entries(texts).flatMap(([label, all]) => all.map((text) => ({ text, label })));
  await (await train(rows, { model: ['svm'] })).save('model');
  const server = await serveModel('model', { port: 0 });
  const answer = await fetch(server.url + '/predict', { method: 'POST', body: JSON.stringify({ texts: ['yes yes'] }) });
  assert.equal((await answer.json()).predictions[0].label, 'yes');
  await server.close();"
buildah run tenfold-test-cpu -- tenfold predict model 'no no' | grep '^no'

# With no card, the GPU worker names what it lacks. With one, it would go on to look for its Temporal server.
buildah run tenfold-test-gpu -- tenfold worker --device webgpu 2>&1 | grep 'no adapter was found'
echo 'Both images work.'
