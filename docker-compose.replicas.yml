# Two API replicas behind a proxy, a worker, PostgreSQL and an S3 store. See docs/operating.md.
name: texturefind-replicas

x-credentials: &credentials
  AWS_ACCESS_KEY_ID: texturefind
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?choose a secret}

x-texturefind: &texturefind
  build: .
  environment:
    <<: *credentials
    AWS_ENDPOINT: http://s3:8333
    AWS_ALLOW_HTTP: "true"
    AWS_REGION: us-east-1
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    TEXTUREFIND_API_KEY: ${TEXTUREFIND_API_KEY:?choose a key}
    TEXTUREFIND_DATABASE_URL: postgresql://texturefind@postgres/texturefind
    TEXTUREFIND_FILES_URL: s3://texturefind
    TEXTUREFIND_RUN_JOBS: "false" # A worker runs them whatever this says.
  depends_on:
    postgres: { condition: service_healthy }
    bucket: { condition: service_completed_successfully }
  restart: unless-stopped
  stop_grace_period: 40s

services:
  proxy:
    image: caddy:2.10.2-alpine
    configs:
      - { source: caddy, target: /etc/caddy/Caddyfile }
    ports:
      - 127.0.0.1:8000:8000
    depends_on: [api-1, api-2]
    restart: unless-stopped

  api-1: *texturefind
  api-2: *texturefind

  worker:
    <<: *texturefind
    command: worker
    healthcheck: { disable: true }

  postgres:
    image: pgvector/pgvector:0.8.1-pg17
    environment:
      POSTGRES_USER: texturefind
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    shm_size: 1gb
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username texturefind
      interval: 3s
      retries: 20
    restart: unless-stopped

  s3:
    image: chrislusf/seaweedfs:4.18
    command: server -dir=/data -ip=s3 -ip.bind=0.0.0.0 -volume.max=0 -master.volumeSizeLimitMB=1024 -s3
    environment: *credentials
    volumes:
      - s3:/data
    healthcheck:
      test: wget --quiet --output-document /dev/null http://127.0.0.1:8333/healthz
      interval: 3s
      retries: 20
    restart: unless-stopped

  bucket:
    image: chrislusf/seaweedfs:4.18
    entrypoint: [sh, -c, "echo s3.bucket.create -name texturefind | weed shell -master s3:9333"]
    depends_on:
      s3: { condition: service_healthy }

configs:
  caddy:
    content: |
      :8000 {
        reverse_proxy api-1:8000 api-2:8000 {
          lb_policy least_conn
          lb_try_duration 5s
          health_uri /healthz
          health_interval 3s
        }
      }

volumes:
  postgres:
  s3:
