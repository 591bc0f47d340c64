import { fileURLToPath } from 'node:url';

/** The path of the public gRPC API's definition. */
export const protoFile = fileURLToPath(new URL('../proto/godwit/v1/godwit.proto', import.meta.url));
