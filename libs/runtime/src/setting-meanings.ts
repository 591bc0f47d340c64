import type { Settings } from './settings.ts';

/** What docs/settings.md says of each setting, under its headings. */
export const settingMeanings: Record<string, Partial<Record<keyof Settings, string>>> = {
  'The process': {
    home: 'The [data folder](running.md#the-data-folder) of `godwit up`, if not `~/.local/share/godwit`',
    host: 'The address on which the APIs, the probes and the metrics listen',
    port: 'The port of REST, the dashboard and the probes',
    grpcPort: 'The port of [gRPC](grpc.md)',
    metricsPort: 'The port of the [metrics](runbook.md#metrics). Without it, they are not served',
    publicUrl: "Where customers reach Godwit, if not at the gateway's own address. Links start with it",
    productName: 'The name that the [dashboard](dashboard.md) shows, in up to 60 characters',
    frameOrigins: 'Who may show the dashboard in a frame',
    logLevel: 'The lowest level that is logged',
  },
  'Keys, servers and addresses': {
    adminKey: 'The key that may make [every call](access.md#who-may-do-what)',
    encryptionKey: 'Encrypts [secrets at rest](security.md#secrets-at-rest). Make it random',
    previousEncryptionKey: 'Still decrypts during a [change of key](security.md#changing-the-encryption-key)',
    internalKey: 'Lets services know each other. Make it random',
    databaseUrl: 'PostgreSQL 15 or later, [with TLS](cluster.md#your-own-postgresql) or without',
    kafkaBrokers: 'The brokers of [your own Kafka](cluster.md#your-own-kafka), comma-separated',
    kafkaTls: 'Whether to reach Kafka over TLS',
    kafkaCa: 'The authorities to trust for Kafka, in place of the public ones. Turns TLS on',
    kafkaUsername: 'With the password, turns SASL on',
    kafkaPassword: 'The password for SASL',
    kafkaSaslMechanism: 'How to log in to Kafka',
    kafkaPrefix: 'Starts the name of every topic and consumer group',
    kafkaReplicas: 'Copies of each topic, read when the topics are made. 1 on the Kafka of `godwit up`',
    cores: 'How many cores `godwit up` spreads its threads over; all of them unless it is set. 1 uses the least memory',
    partitions: 'The most replicas of a service that can share the work. Read when the topics are made',
    gatewayAddress:
      'Where other services reach the gateway. It listens on that port: on loopback if the host is loopback, else on ' +
      'every interface',
    ledgerAddress: 'The same for `attempt-ledger`',
    schedulerAddress: 'The same for `scheduler`',
    healthAddress: 'The same for `endpoint-health`',
    replayAddress: 'The same for `replay`',
  },
  Delivery: {
    allowNetworks: 'Networks that [endpoints](delivery.md#urls) may be in, though they are not public',
    requestTimeoutMs: 'For DNS, connection, TLS and the answer together',
    retryScheduleMs: 'The waits between attempts, comma-separated',
    throttleWaitMs: 'The least wait after a 429 or a timeout',
    secretOverlapMs: 'How long an old secret still signs after a rotation',
    retentionMs: 'How long events, attempts and chosen ids are kept',
    replayQuota: 'Replays of an organization in a UTC day',
    replayLimit: 'The most events in one replay',
  },
  'Health and email': {
    pauseAfterMs: 'How much unbroken failure [pauses](health.md#statuses) an endpoint',
    noticeIntervalMs: 'The least time between two emails that say an endpoint is degraded',
    smtp: 'The [mail server](email.md#setting-it-up). Without it, email is off',
    mailFrom: 'The sender of emails. Required with `GODWIT_SMTP_URL`',
  },
};
