# Proctor on one Docker host, with any number of workers. docs/workers.md says how to start it.
name: proctor

x-proctor: &proctor
  image: proctor
  init: true
  restart: unless-stopped
  # Providers' keys and any other setting, which the API and the workers then share.
  env_file: [{ path: .env, required: false }]
  environment:
    PROCTOR_DATABASE_URL: postgres://proctor@postgres/proctor
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in infra/.env}
    PROCTOR_SECRET: ${PROCTOR_SECRET:?set it in infra/.env}
    PROCTOR_TOKEN: ${PROCTOR_TOKEN:?set it in infra/.env}
    PROCTOR_SANDBOX: docker
    TEMPORAL_ADDRESS: temporal:7233
    PROCTOR_TEMPORAL_UI_URL: http://127.0.0.1:8233

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.31.0
  entrypoint: [sh, -ec]
  restart: on-failure

services:
  api:
    <<: *proctor
    build: { context: .., dockerfile: infra/Dockerfile }
    ports: ["127.0.0.1:7470:7470"]
    depends_on: { temporal-namespace: { condition: service_completed_successfully } }
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7470/healthz')"]
      interval: 5s
      start_period: 60s

  worker:
    <<: *proctor
    command: [worker]
    pull_policy: never
    deploy: { replicas: 2 }
    # Sandboxes are its siblings on the host's engine. Whoever has that socket is root there in any case.
    user: root
    # Each worker takes a free name from the shared folder, so one that is made anew finds its sandboxes again.
    volumes: ["${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock", "workers:/data"]
    # Its runs have 60 s to end, and a model call in flight 30 s more.
    stop_grace_period: 100s
    depends_on: { api: { condition: service_healthy } }

  postgres:
    image: postgres:16-alpine
    command: [-c, max_connections=300]
    restart: unless-stopped
    environment: { POSTGRES_USER: proctor, POSTGRES_PASSWORD: *password }
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 2s
      start_period: 60s

  # It has no authentication, so its port is not published.
  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: proctor
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs: [{ source: temporal, target: /etc/temporal/dynamic.yaml }]
    depends_on: { temporal-schema: { condition: service_completed_successfully } }

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment: { TEMPORAL_ADDRESS: "temporal:7233" }
    ports: ["127.0.0.1:8233:8080"]
    depends_on: [temporal]

  # These two end, and change nothing when they run again.
  temporal-schema:
    <<: *temporal-tools
    environment:
      { SQL_PLUGIN: postgres12, SQL_HOST: postgres, SQL_PORT: 5432, SQL_USER: proctor, SQL_PASSWORD: *password }
    command:
      - |
        update() {
          temporal-sql-tool --db "$$1" create
          temporal-sql-tool --db "$$1" setup-schema -v 0.0
          temporal-sql-tool --db "$$1" update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        update temporal temporal
        update temporal_visibility visibility
    depends_on: { postgres: { condition: service_healthy } }

  temporal-namespace:
    <<: *temporal-tools
    environment: { TEMPORAL_ADDRESS: "temporal:7233" }
    command:
      - |
        for _ in $$(seq 60); do
          temporal operator namespace describe -n default >/dev/null 2>&1 && exit
          temporal operator namespace create -n default --retention 720h || sleep 2
        done
        exit 1
    depends_on: [temporal]

configs:
  temporal:
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]
      system.enableActivityEagerExecution: [{ value: true }]
      matching.numTaskqueueReadPartitions: [{ value: 1 }]
      matching.numTaskqueueWritePartitions: [{ value: 1 }]

volumes:
  postgres:
  workers:
