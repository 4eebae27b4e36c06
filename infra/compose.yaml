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
    temporal: { condition: service_healthy }
    s3: { condition: service_healthy }

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: { test: [CMD, pg_isready, -U, temporal], interval: 5s, retries: 20 }

  temporal:
    image: temporalio/auto-setup:1.29.1
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: '5432'
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${POSTGRES_PASSWORD:?}
      TEMPORAL_VERSION_CHECK_DISABLED: 'true'
    ports: ['127.0.0.1:7233:7233']
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test: [CMD, temporal, operator, namespace, describe, --address, 'temporal:7233', --namespace, default]
      interval: 5s
      retries: 40

  s3:
    build: { context: docker, dockerfile: Dockerfile.minio }
    restart: unless-stopped
    environment:
      MINIO_ROOT_USER: ${AWS_ACCESS_KEY_ID:?}
      MINIO_ROOT_PASSWORD: ${AWS_SECRET_ACCESS_KEY:?}
      MINIO_UPDATE: 'off'
      MINIO_BROWSER: 'off'
      MINIO_CALLHOME_ENABLE: 'off'
    ports: ['127.0.0.1:9000:9000']
    volumes: [s3:/data]
    healthcheck:
      test: [CMD, /opt/conda/bin/curl, -f, 'http://127.0.0.1:9000/minio/health/cluster']
      interval: 5s
      retries: 20

  worker:
    <<: *tenfold

  gpu-worker:
    <<: *tenfold
    profiles: [gpu]
    build: { context: .., dockerfile: infra/docker/Dockerfile.cuda }
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  view:
    <<: *tenfold
    command: [view, --host, 0.0.0.0]
    environment:
      <<: *team
      TENFOLD_VIEW_TOKEN: ${TENFOLD_VIEW_TOKEN:?choose an access token of at least 16 characters}
    ports: ['127.0.0.1:7010:7010']

volumes:
  postgres:
  s3:
  workers:
