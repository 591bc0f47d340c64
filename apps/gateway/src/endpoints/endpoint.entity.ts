import type { EndpointSaved } from '@godwit/contracts';
import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('endpoints')
export class EndpointEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text', { name: 'organization_id' }) organizationId!: string;
  @Column('integer') version!: number;
  /** With a mask in place of its password. */
  @Column('text') url!: string;
  @Column('text', { name: 'sealed_password', nullable: true }) sealedPassword!: string | null;
  @Column('text') description!: string;
  @Column('text', { array: true }) subscriptions!: string[];
  @Column('integer', { name: 'rate_limit', nullable: true }) rateLimit!: number | null;
  @Column('jsonb') secrets!: EndpointSaved['secrets'];
  @Column('text', { name: 'secret_hint' }) secretHint!: string;
  @Column('text', { name: 'header_names', array: true }) headerNames!: string[];
  @Column('text', { name: 'sealed_headers', nullable: true }) sealedHeaders!: string | null;
  @Column('boolean') paused!: boolean;
  @Column('jsonb', { name: 'last_pause', nullable: true }) lastPause!: EndpointSaved['lastPause'];
  /** The version of the latest URL change or resume. */
  @Column('integer', { name: 'reset_version' }) resetVersion!: number;
  /** While health says degraded: the version that last failed. A later reset clears the status before health hears of it. */
  @Column({ type: 'integer', name: 'degraded_version', nullable: true, update: false }) degradedVersion!: number | null;
  @Column('bigint', { name: 'first_event_offset' }) firstEventOffset!: number;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
  @Column('timestamptz', { name: 'updated_at' }) updatedAt!: Date;
}
