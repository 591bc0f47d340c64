export { freePort } from './free-port.ts';
export { kafkaClassPath } from './kafka-jars.ts';
export { prepareKafka, prepareKafkaCluster } from './kafka.ts';
export { preparePostgres } from './postgres.ts';
export { keptSecret } from './private-files.ts';
export { Server } from './server.ts';
export { startServers, type Servers } from './start-servers.ts';
export { killServers } from './tethered-process.ts';
