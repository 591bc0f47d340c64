export * from './test-install.ts';
export { createAuthority, type Authority, type Certificate } from './certificates.ts';
export { eventually } from './eventually.ts';
export { startReceiver, type ReceivedRequest, type Receiver, type Script } from './receiver.ts';
export * from './api-client.ts';
export * from './godwit-process.ts';
export * from './test-godwit.ts';
export * from './grpc-client.ts';
export * from './mail-server.ts';
