import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { findJava } from '@godwit/launcher';
import { freePort } from './free-port.ts';
import { kafkaConfig, type KafkaCluster, type KafkaNode } from './kafka-config.ts';
import { kafkaClassPath } from './kafka-jars.ts';
import { createOnce, keptSecret } from './private-files.ts';
import { Server } from './server.ts';
import { TetheredProcess, type Command } from './tethered-process.ts';

const CONFIG_FILE = 'server.properties';

const JAVA_OPTIONS = [
  '-Xmx512m',
  // On a few cores, these two leave more of the machine to Godwit than the defaults gain.
  '-XX:+UseSerialGC',
  '-XX:TieredStopAtLevel=1',
  // Its long-lived objects would be copied fifteen times, in pauses that deliveries wait for.
  '-XX:MaxTenuringThreshold=1',
  '-XX:+ExitOnOutOfMemoryError',
  '-XX:-UsePerfData',
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
  '-Dorg.slf4j.simpleLogger.showDateTime=true',
  "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
];

/** An Apache Kafka, not yet started, that keeps its data in `folder`. Whatever is missing is installed or made. */
export async function prepareKafka(folder: string): Promise<Server> {
  const [broker] = await prepareKafkaCluster([folder]);
  return broker as Server;
}

/** One broker in each folder, numbered from 1. Start them together: none is ready until most of them run. */
export async function prepareKafkaCluster(folders: [string, ...string[]]): Promise<Server[]> {
  const java = await findJava();
  const classPath = await kafkaClassPath(java);
  const nodes = [];
  for (const [index, folder] of folders.entries()) {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    nodes.push({ id: index + 1, folder, port: await freePort(), controllerPort: await freePort() });
  }
  const password = await keptSecret(join(folders[0], 'password'));
  const cluster = { id: randomBytes(16).toString('base64url'), nodes, username: 'godwit', password };
  return Promise.all(nodes.map((node) => prepareBroker(cluster, node, java, classPath)));
}

async function prepareBroker(
  cluster: KafkaCluster,
  { folder, ...node }: KafkaNode & { folder: string },
  java: string,
  classPath: string,
): Promise<Server> {
  const command = (dataFolder: string, ...args: string[]): Command => ({
    name: 'Kafka',
    folder,
    cwd: folder,
    program: java,
    args: [...JAVA_OPTIONS, '-cp', classPath, ...args],
    abortSignal: 'SIGKILL',
    beforeStart: () => writeFile(join(folder, CONFIG_FILE), kafkaConfig(cluster, node, dataFolder), { mode: 0o600 }),
  });

  await createOnce(join(folder, 'data'), (draft) => {
    const format = ['format', `--config=${CONFIG_FILE}`, `--cluster-id=${cluster.id}`];
    return TetheredProcess.run(command(basename(draft), 'kafka.tools.StorageTool', ...format));
  });
  return new Server(
    { ...command('data', 'kafka.Kafka', CONFIG_FILE), readyText: 'Kafka Server started', stopSignal: 'SIGTERM' },
    {
      GODWIT_KAFKA_BROKERS: cluster.nodes.map(({ port }) => `127.0.0.1:${port}`).join(),
      GODWIT_KAFKA_REPLICAS: String(cluster.nodes.length),
      GODWIT_KAFKA_TLS: 'false',
      GODWIT_KAFKA_SASL_MECHANISM: 'plain',
      GODWIT_KAFKA_USERNAME: cluster.username,
      GODWIT_KAFKA_PASSWORD: cluster.password,
    },
  );
}
