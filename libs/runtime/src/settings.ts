import { z } from 'zod';
import { mailbox, smtpUrl } from './mail-settings.ts';
import {
  baseUrl,
  certificateFile,
  durationMs,
  flag,
  hostAndPort,
  key,
  list,
  network,
  origin,
  postgresUrl,
  wholeNumber,
} from './setting-types.ts';
import { StartupError } from './startup-error.ts';

const text = z.string();

/** Each setting's environment variable, and how it is read. */
export const settingsTable = {
  home: ['GODWIT_HOME', text.optional()],
  host: ['GODWIT_HOST', text.prefault('127.0.0.1')],
  port: ['GODWIT_PORT', wholeNumber(1, 65535).prefault('7400')],
  grpcPort: ['GODWIT_GRPC_PORT', wholeNumber(1, 65535).prefault('7401')],
  metricsPort: ['GODWIT_METRICS_PORT', wholeNumber(1, 65535).optional()],
  publicUrl: ['GODWIT_PUBLIC_URL', baseUrl.optional()],
  productName: ['GODWIT_PRODUCT_NAME', text.max(60, 'at most 60 characters').prefault('Godwit')],
  frameOrigins: ['GODWIT_FRAME_ORIGINS', list(origin).default([])],
  logLevel: [
    'GODWIT_LOG_LEVEL',
    z.enum(['debug', 'info', 'warn', 'error'], 'debug, info, warn or error').prefault('info'),
  ],
  adminKey: ['GODWIT_ADMIN_KEY', key(20, 'gw_').optional()],
  encryptionKey: ['GODWIT_ENCRYPTION_KEY', key(32).optional()],
  previousEncryptionKey: ['GODWIT_ENCRYPTION_KEY_PREVIOUS', key(32).optional()],
  internalKey: ['GODWIT_INTERNAL_KEY', key(32).optional()],
  gatewayAddress: ['GODWIT_GATEWAY_ADDRESS', hostAndPort.optional()],
  ledgerAddress: ['GODWIT_LEDGER_ADDRESS', hostAndPort.optional()],
  schedulerAddress: ['GODWIT_SCHEDULER_ADDRESS', hostAndPort.optional()],
  healthAddress: ['GODWIT_HEALTH_ADDRESS', hostAndPort.optional()],
  replayAddress: ['GODWIT_REPLAY_ADDRESS', hostAndPort.optional()],
  databaseUrl: ['GODWIT_DATABASE_URL', postgresUrl.optional()],
  kafkaBrokers: ['GODWIT_KAFKA_BROKERS', list(hostAndPort).optional()],
  kafkaTls: ['GODWIT_KAFKA_TLS', flag.prefault('false')],
  kafkaCa: ['GODWIT_KAFKA_CA_FILE', certificateFile.optional()],
  kafkaSaslMechanism: [
    'GODWIT_KAFKA_SASL_MECHANISM',
    text
      .toLowerCase()
      .pipe(z.enum(['plain', 'scram-sha-256', 'scram-sha-512'], 'plain, scram-sha-256 or scram-sha-512'))
      .prefault('plain'),
  ],
  kafkaUsername: ['GODWIT_KAFKA_USERNAME', text.optional()],
  kafkaPassword: ['GODWIT_KAFKA_PASSWORD', text.optional()],
  kafkaPrefix: [
    'GODWIT_KAFKA_PREFIX',
    text.regex(/^[\w.-]{1,100}$/, 'up to 100 letters, digits, dots, dashes and underscores').prefault('godwit'),
  ],
  kafkaReplicas: ['GODWIT_KAFKA_REPLICAS', wholeNumber(1, 9).prefault('3')],
  partitions: ['GODWIT_PARTITIONS', wholeNumber(1, 256).prefault('4')],
  cores: ['GODWIT_CORES', wholeNumber(1, 1024).optional()],
  allowNetworks: ['GODWIT_ALLOW_NETWORKS', list(network).default([])],
  retryScheduleMs: ['GODWIT_RETRY_SCHEDULE', list(durationMs('1ms', '30d')).prefault('5s,5m,30m,2h,5h,10h,10h')],
  requestTimeoutMs: ['GODWIT_REQUEST_TIMEOUT', durationMs('10ms', '5m').prefault('15s')],
  throttleWaitMs: ['GODWIT_THROTTLE_WAIT', durationMs('0s', '1d').prefault('60s')],
  replayQuota: ['GODWIT_REPLAY_QUOTA', wholeNumber(1, 100_000).prefault('20')],
  replayLimit: ['GODWIT_REPLAY_LIMIT', wholeNumber(1, 100_000).prefault('10000')],
  secretOverlapMs: ['GODWIT_SECRET_OVERLAP', durationMs('0s', '365d').prefault('24h')],
  pauseAfterMs: ['GODWIT_PAUSE_AFTER', durationMs('1ms', '365d').prefault('5d')],
  noticeIntervalMs: ['GODWIT_NOTICE_INTERVAL', durationMs('0s', '365d').prefault('24h')],
  smtp: ['GODWIT_SMTP_URL', smtpUrl.optional()],
  mailFrom: ['GODWIT_MAIL_FROM', mailbox.optional()],
  retentionMs: ['GODWIT_RETENTION', durationMs('1s', '365d').prefault('3d')],
} as const;

type Table = typeof settingsTable;

export type Settings = { readonly [Name in keyof Table]: z.output<Table[Name][1]> };

/** Injects the {@link Settings}. */
export const SETTINGS = Symbol('Settings');

/** The environment variable of every setting. */
export const settingVariables: string[] = Object.values(settingsTable).map(([variable]) => variable);

/** Reads and checks every setting. An empty variable counts as not set. */
export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const entries = Object.entries(settingsTable).map(([name, [variable, schema]]) => {
    const result = schema.safeParse(env[variable]?.trim() || undefined);
    if (result.error) throw new StartupError(`${variable} must be ${result.error.issues[0]?.message ?? 'valid'}.`);
    return [name, result.data];
  });
  return Object.fromEntries(entries) as Settings;
}

/** A setting without a default, which `godwit up` fills in and a cluster has to give. */
export function required<Name extends keyof Settings>(settings: Settings, name: Name): NonNullable<Settings[Name]> {
  const value = settings[name];
  if (value === undefined) throw new StartupError(`${settingsTable[name][0]} is not set: set it, or use "godwit up".`);
  return value;
}
