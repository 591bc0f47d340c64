# deploy/make-env && docker compose up --build --wait
# docs/cluster.md describes this file. Settings of your own go in .env.
name: godwit

x-container: &container
  restart: unless-stopped
  logging:
    driver: local

x-kafka: &kafka
  <<: *container
  image: apache/kafka:4.4.0
  stop_grace_period: 1m
  healthcheck:
    test: [CMD, bash, -c, ': </dev/tcp/127.0.0.1/9092']
    interval: 5s
    # A broker checks its logs after a crash.
    start_period: 10m

x-kafka-settings: &kafka-settings
  CLUSTER_ID: ${KAFKA_CLUSTER_ID:?run deploy/make-env}
  KAFKA_HEAP_OPTS: -Xmx${BROKER_HEAP:-1g}
  KAFKA_PROCESS_ROLES: broker,controller
  KAFKA_LOG_DIRS: /var/lib/kafka/data
  KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka-1:9093,2@kafka-2:9093,3@kafka-3:9093
  KAFKA_LISTENERS: BROKER://:9092,CONTROLLER://:9093
  KAFKA_INTER_BROKER_LISTENER_NAME: BROKER
  KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
  # Every user of a Linux host can reach its containers' ports, published or not.
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: BROKER:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT
  KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
  KAFKA_SASL_MECHANISM_INTER_BROKER_PROTOCOL: PLAIN
  KAFKA_SASL_MECHANISM_CONTROLLER_PROTOCOL: PLAIN
  KAFKA_LISTENER_NAME_BROKER_PLAIN_SASL_JAAS_CONFIG: &kafka-login >-
    org.apache.kafka.common.security.plain.PlainLoginModule required username="godwit"
    password="${GODWIT_KAFKA_PASSWORD:?run deploy/make-env}" user_godwit="${GODWIT_KAFKA_PASSWORD}";
  KAFKA_LISTENER_NAME_CONTROLLER_PLAIN_SASL_JAAS_CONFIG: *kafka-login
  KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
  KAFKA_DEFAULT_REPLICATION_FACTOR: 3
  KAFKA_MIN_INSYNC_REPLICAS: 2
  KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 3
  KAFKA_TRANSACTION_STATE_LOG_NUM_PARTITIONS: 3
  KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
  # Ten years: a cluster that was switched off for weeks must still know what it has sent.
  KAFKA_OFFSETS_RETENTION_MINUTES: 5256000
  # Makes committed offsets survive a power cut, as Godwit's own topics do.
  KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
  # How long a dead broker's partitions have no leader.
  KAFKA_BROKER_HEARTBEAT_INTERVAL_MS: 1000
  KAFKA_BROKER_SESSION_TIMEOUT_MS: 6000

x-godwit: &godwit
  <<: *container
  build: .
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  # At least GODWIT_REQUEST_TIMEOUT and 15 s, which is how long a service may take to drain.
  stop_grace_period: ${STOP_GRACE_PERIOD:-40s}
  depends_on:
    kafka-1: &healthy { condition: service_healthy }
    kafka-2: *healthy
    kafka-3: *healthy
    postgres: *healthy
  healthcheck:
    test:
      - CMD
      - node
      - -e
      - fetch('http://127.0.0.1:' + process.env.GODWIT_PORT + '/readyz').then((r) => process.exit(Number(!r.ok)))
    interval: 10s
    timeout: 5s
    start_period: 2m
  env_file: .env
  environment:
    GODWIT_PORT: 7400
    GODWIT_GRPC_PORT: 7401
    GODWIT_METRICS_PORT: 7402
    GODWIT_PUBLIC_URL: ${GODWIT_PUBLIC_URL:-http://127.0.0.1:7400}
    GODWIT_ADMIN_KEY: ${GODWIT_ADMIN_KEY:?run deploy/make-env}
    GODWIT_ENCRYPTION_KEY: ${GODWIT_ENCRYPTION_KEY:?run deploy/make-env}
    GODWIT_INTERNAL_KEY: ${GODWIT_INTERNAL_KEY:?run deploy/make-env}
    GODWIT_DATABASE_URL: postgres://godwit:${POSTGRES_PASSWORD:?run deploy/make-env}@postgres:5432/godwit
    GODWIT_KAFKA_BROKERS: kafka-1:9092,kafka-2:9092,kafka-3:9092
    GODWIT_KAFKA_USERNAME: godwit
    GODWIT_KAFKA_REPLICAS: 3
    # Shared evenly by 1, 2, 3 or 6 dispatchers.
    GODWIT_PARTITIONS: ${GODWIT_PARTITIONS:-6}
    GODWIT_GATEWAY_ADDRESS: gateway:7410
    GODWIT_LEDGER_ADDRESS: attempt-ledger:7410
    GODWIT_SCHEDULER_ADDRESS: scheduler:7410
    GODWIT_HEALTH_ADDRESS: endpoint-health:7410
    GODWIT_REPLAY_ADDRESS: replay:7410
    GODWIT_SMTP_URL: ${GODWIT_SMTP_URL:-smtp://mailpit:1025}
    GODWIT_MAIL_FROM: ${GODWIT_MAIL_FROM:-Godwit <godwit@example.com>}

services:
  gateway:
    <<: *godwit
    command: [run, gateway]
    ports:
      - ${PUBLISH_REST:-127.0.0.1:7400}:7400
      - ${PUBLISH_GRPC:-127.0.0.1:7401}:7401
  dispatcher:
    <<: *godwit
    command: [run, dispatcher]
  scheduler:
    <<: *godwit
    command: [run, scheduler]
  attempt-ledger:
    <<: *godwit
    command: [run, attempt-ledger]
  endpoint-health:
    <<: *godwit
    command: [run, endpoint-health]
  replay:
    <<: *godwit
    command: [run, replay]
  notifier:
    <<: *godwit
    command: [run, notifier]

  kafka-1:
    <<: *kafka
    environment:
      <<: *kafka-settings
      KAFKA_NODE_ID: 1
      KAFKA_ADVERTISED_LISTENERS: BROKER://kafka-1:9092
    volumes: ['kafka-1:/var/lib/kafka/data']
  kafka-2:
    <<: *kafka
    environment:
      <<: *kafka-settings
      KAFKA_NODE_ID: 2
      KAFKA_ADVERTISED_LISTENERS: BROKER://kafka-2:9092
    volumes: ['kafka-2:/var/lib/kafka/data']
  kafka-3:
    <<: *kafka
    environment:
      <<: *kafka-settings
      KAFKA_NODE_ID: 3
      KAFKA_ADVERTISED_LISTENERS: BROKER://kafka-3:9092
    volumes: ['kafka-3:/var/lib/kafka/data']

  postgres:
    <<: *container
    image: postgres:17
    command:
      - postgres
      - --max_connections=300
      - --shared_buffers=512MB
      - --max_wal_size=4GB
      - --jit=off
      # A failed statement and its details may hold users' data.
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    environment:
      POSTGRES_USER: godwit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-env}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C
    shm_size: 256mb
    stop_grace_period: 1m
    healthcheck:
      # Over TCP, since the server that the image runs during its first set-up listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=godwit]
      interval: 5s
      start_period: 10m
    volumes: ['postgres:/var/lib/postgresql/data']

  # Catches the emails to owners until GODWIT_SMTP_URL names a real server.
  mailpit:
    <<: *container
    image: axllent/mailpit:v1.30.1
    environment:
      MP_DATABASE: /data/mailpit.db
      MP_UI_AUTH: godwit:${MAILPIT_PASSWORD:?run deploy/make-env}
    healthcheck:
      test: [CMD, /mailpit, readyz]
      interval: 10s
    ports:
      - ${PUBLISH_MAILPIT:-127.0.0.1:8025}:8025
    volumes: ['mailpit:/data']

volumes:
  kafka-1:
  kafka-2:
  kafka-3:
  postgres:
  mailpit:
