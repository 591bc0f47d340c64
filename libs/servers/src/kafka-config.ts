export interface KafkaNode {
  id: number;
  port: number;
  controllerPort: number;
}

export interface KafkaCluster {
  id: string;
  nodes: KafkaNode[];
  username: string;
  password: string;
}

/** The properties file of one node that is broker and controller. `dataFolder` is relative, and needs no escapes. */
export function kafkaConfig(cluster: KafkaCluster, node: KafkaNode, dataFolder: string): string {
  const { nodes, username, password } = cluster;
  const { port, controllerPort } = node;
  const replicas = Math.min(nodes.length, 3);
  const login =
    'org.apache.kafka.common.security.plain.PlainLoginModule required ' +
    `username="${username}" password="${password}" user_${username}="${password}";`;
  const properties = {
    'process.roles': 'broker,controller',
    'node.id': node.id,
    'log.dirs': dataFolder,
    'controller.quorum.voters': nodes.map((each) => `${each.id}@127.0.0.1:${each.controllerPort}`).join(),

    listeners: `BROKER://127.0.0.1:${port},CONTROLLER://127.0.0.1:${controllerPort}`,
    'advertised.listeners': `BROKER://127.0.0.1:${port}`,
    'inter.broker.listener.name': 'BROKER',
    'controller.listener.names': 'CONTROLLER',
    // Other users of the machine can reach both ports.
    'listener.security.protocol.map': 'BROKER:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT',
    'sasl.enabled.mechanisms': 'PLAIN',
    'sasl.mechanism.inter.broker.protocol': 'PLAIN',
    'sasl.mechanism.controller.protocol': 'PLAIN',
    'listener.name.broker.plain.sasl.jaas.config': login,
    'listener.name.controller.plain.sasl.jaas.config': login,

    'auto.create.topics.enable': false,
    'offsets.topic.replication.factor': replicas,
    'offsets.topic.num.partitions': 2,
    'transaction.state.log.replication.factor': replicas,
    'transaction.state.log.min.isr': 1,
    'transaction.state.log.num.partitions': 2,
    'group.initial.rebalance.delay.ms': 0,
    // Ten years: a machine that was switched off for weeks must still know what it has sent.
    'offsets.retention.minutes': 10 * 365 * 24 * 60,
    // Makes committed offsets survive a power cut, as Godwit's own topics do.
    'log.flush.interval.messages': 1,
    // Answered fetches are kept, with their buffers, until this many have gathered.
    'fetch.purgatory.purge.interval.requests': 100,
    'log.retention.check.interval.ms': 60_000,
    'log.cleaner.dedupe.buffer.size': 16 * 1024 * 1024,
    // Starting and stopping each wait for a few heartbeats.
    'broker.heartbeat.interval.ms': 500,
    // After a crash, the broker may not join again until its old session has run out.
    'broker.session.timeout.ms': 4000,
  };
  return Object.entries(properties)
    .map(([name, value]) => `${name}=${String(value)}\n`)
    .join('');
}
