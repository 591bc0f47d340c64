import type { EndpointSaved } from '@godwit/contracts';
import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('endpoints')
export class EndpointEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text', { name: 'organization_id' }) organizationId!: string;
  @Column('integer') version!: number;
  @Column('text') url!: string;
  @Column('text') description!: string;
  @Column('text', { array: true }) subscriptions!: string[];
  @Column('integer', { name: 'rate_limit', nullable: true }) rateLimit!: number | null;
  @Column('jsonb') secrets!: EndpointSaved['secrets'];
  @Column('bigint', { name: 'first_event_offset' }) firstEventOffset!: number;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
  @Column('timestamptz', { name: 'updated_at' }) updatedAt!: Date;
}
