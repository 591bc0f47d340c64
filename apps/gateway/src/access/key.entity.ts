import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A key or a portal link. Revoking deletes it. */
@Entity('keys')
export class KeyEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') kind!: 'publisher' | 'organization' | 'portal';
  @Column('text') hash!: string;
  @Column('text') hint!: string;
  @Column('text') description!: string;
  @Column('text', { name: 'organization_id', nullable: true }) organizationId!: string | null;
  /** The publisher key that made this link, and takes it along when revoked. */
  @Column('text', { name: 'made_by', nullable: true }) madeBy!: string | null;
  @Column('boolean', { name: 'read_only' }) readOnly!: boolean;
  @Column('timestamptz', { name: 'expires_at', nullable: true }) expiresAt!: Date | null;
  @Column('timestamptz', { name: 'created_at' }) createdAt!: Date;
}
