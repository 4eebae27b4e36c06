# From the repository's root: docker build -f infra/docker/Dockerfile -t tenfold .
FROM node:22-bookworm-slim AS build
ENV ONNXRUNTIME_NODE_INSTALL=skip
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
COPY --from=build /app /app
RUN ln -s /app/dist/cli/main.js /usr/local/bin/tenfold && install -d -o 1000 -g 1000 /data
ENV TENFOLD_HOME=/data/home TENFOLD_CACHE=/data/cache
USER 1000
WORKDIR /data
ENTRYPOINT ["tenfold"]
CMD ["worker"]
