import { SETTINGS, type Settings } from '@godwit/runtime';
import { Global, Module } from '@nestjs/common';
import { Cluster } from './cluster.ts';

/** Provides the {@link Cluster}, with its topics set up. */
@Global()
@Module({
  providers: [{ provide: Cluster, inject: [SETTINGS], useFactory: (settings: Settings) => Cluster.open(settings) }],
  exports: [Cluster],
})
export class KafkaModule {}
