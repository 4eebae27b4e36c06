# From the repository's root: docker build -f infra/docker/Dockerfile -t tenfold .
# For a GPU worker, add --target gpu and call it tenfold-gpu.
ARG BASE=docker.io/library/node:22-bookworm-slim

FROM $BASE AS build
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM $BASE AS cpu
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
COPY --from=build /app /app
RUN ln -s /app/dist/cli/main.js /usr/local/bin/tenfold && install -d -o 1000 -g 1000 /data
ENV TENFOLD_HOME=/data/home TENFOLD_CACHE=/data/cache
USER 1000
WORKDIR /data
ENTRYPOINT ["tenfold"]
CMD ["worker"]

# NVIDIA's container toolkit mounts the Vulkan driver, which needs these loaders.
FROM cpu AS gpu
USER 0
RUN apt-get update && apt-get install -y --no-install-recommends libvulkan1 libegl1 libxext6 && rm -rf /var/lib/apt/lists/*
USER 1000
ENV NVIDIA_DRIVER_CAPABILITIES=compute,graphics,utility
CMD ["worker", "--device", "webgpu"]

FROM cpu
