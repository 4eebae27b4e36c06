# A team's stack on one machine. docs/team.md says how to start it.
name: tenfold

x-tenfold: &tenfold
  build: { context: .., dockerfile: infra/docker/Dockerfile }
  restart: unless-stopped
  init: true
  # A step saves its checkpoint within this.
  stop_grace_period: 40s
  environment: &team
    TEMPORAL_ADDRESS: temporal:7233
    TENFOLD_STORE: s3://tenfold/store
    TENFOLD_PROJECT: ${TENFOLD_PROJECT:-default}
    AWS_ENDPOINT_URL: http://s3:9000
    AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?choose a user name for the S3 server}
    AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?choose a password for the S3 server}
  volumes: [workers:/data]
  depends_on:
    temporal-namespace: { condition: service_completed_successfully }
    s3-bucket: { condition: service_completed_successfully }

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.31.0
  restart: on-failure
  entrypoint: [/bin/sh, -euc]

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    volumes: [temporal:/var/lib/postgresql/data]
    healthcheck: { test: [CMD, pg_isready, -U, temporal], interval: 5s, retries: 20 }

  temporal-schema:
    <<: *temporal-tools
    environment:
      SQL_PASSWORD: ${POSTGRES_PASSWORD:?}
    command:
      - |
        set_up() {
          tool="temporal-sql-tool --plugin postgres12 --endpoint postgres --port 5432 --user temporal --database $$1"
          $$tool create-database
          $$tool setup-schema --version 0.0
          $$tool update-schema --schema-dir /etc/temporal/schema/postgresql/v12/$$2/versioned
        }
        set_up temporal temporal
        set_up temporal_visibility visibility
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: '5432'
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${POSTGRES_PASSWORD:?}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs: [{ source: temporal, target: /etc/temporal/dynamic.yaml }]
    ports: ['127.0.0.1:7233:7233']
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    <<: *temporal-tools
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    command:
      - |
        until temporal operator namespace describe --namespace default; do
          temporal operator namespace create --namespace default || sleep 2
        done
    depends_on: [temporal]

  s3:
    image: &seaweedfs chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only its S3 port asks for the password, so no other leaves the container.
    command:
      - server
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.peers=none
      - -master.telemetry=false
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=9000
      - -s3.iam=false
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?}
      AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?}
    ports: ['127.0.0.1:9000:9000']
    volumes: [seaweedfs:/data]
    healthcheck: { test: [CMD, wget, -qO-, 'http://127.0.0.1:9000/healthz'], interval: 5s, retries: 20 }

  s3-bucket:
    image: *seaweedfs
    network_mode: service:s3
    entrypoint: [/bin/sh, -euc]
    # It takes no writes in its first 15 seconds.
    command: ["echo 's3.bucket.create -name tenfold' | weed shell -master=127.0.0.1:9333 || true; sleep 15"]
    depends_on:
      s3: { condition: service_healthy }

  worker:
    <<: *tenfold

  gpu-worker:
    <<: *tenfold
    profiles: [gpu]
    build: { context: .., dockerfile: infra/docker/Dockerfile, target: gpu }
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu, graphics] }]

  view:
    <<: *tenfold
    command: [view, --host, 0.0.0.0]
    environment:
      <<: *team
      TENFOLD_VIEW_TOKEN: ${TENFOLD_VIEW_TOKEN:?choose an access token of at least 16 characters}
    ports: ['127.0.0.1:7010:7010']

  serve:
    <<: *tenfold
    profiles: [serve]
    # NAME@ALIAS. It refuses to start without this or without its token.
    command: [serve, '${TENFOLD_MODEL:-}', --host, 0.0.0.0]
    environment:
      <<: *team
      TENFOLD_SERVE_TOKEN: ${TENFOLD_SERVE_TOKEN:-}
    ports: ['127.0.0.1:7020:7020']
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7020/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      start_period: 10m
    depends_on:
      s3-bucket: { condition: service_completed_successfully }

configs:
  temporal:
    content: |
      frontend.enableServerVersionCheck: [{ value: false }]

volumes:
  temporal:
  seaweedfs:
  workers:
