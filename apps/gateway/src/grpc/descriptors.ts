import type { MessageTypeDefinition, PackageDefinition } from '@grpc/proto-loader';
import descriptor, { type IDescriptorProto, type IFileDescriptorProto } from 'protobufjs/ext/descriptor/index.js';
import { PACKAGE } from './rpcs.ts';

const TIMESTAMP_FILE = 'google/protobuf/timestamp.proto';

/**
 * The files that reflection serves. protobuf.js leaves out imports and misnames the entries of maps, and clients that
 * check descriptors, such as grpcurl, refuse both.
 */
export function validDescriptors(definition: PackageDefinition): Buffer[] {
  const { fileDescriptorProtos } = definition[`${PACKAGE}.Event`] as MessageTypeDefinition<object, object>;
  return fileDescriptorProtos.map((bytes) => {
    const file = descriptor.FileDescriptorProto.decode(bytes) as IFileDescriptorProto;
    if (file.package === 'google.protobuf') file.name = TIMESTAMP_FILE;
    if (file.package === PACKAGE) file.dependency = [TIMESTAMP_FILE];
    for (const message of file.messageType ?? []) renameMapEntries(message);
    return Buffer.from(descriptor.FileDescriptorProto.encode(file).finish());
  });
}

/** The entries of `request_headers` must be called `RequestHeadersEntry`. */
function renameMapEntries({ field: fields = [], nestedType = [] }: IDescriptorProto): void {
  for (const field of fields) {
    const entry = nestedType.find(({ name, options }) => options?.mapEntry && name === field.typeName);
    if (!entry) continue;
    const camelCase = field.name?.replaceAll(/(?:^|_)(.)/g, (_match, first: string) => first.toUpperCase());
    entry.name = field.typeName = `${camelCase ?? ''}Entry`;
  }
}
