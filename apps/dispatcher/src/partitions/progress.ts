import type { OutcomeBase } from '@godwit/contracts';

/** What a dispatcher commits for one partition of one topic. */
export interface Checkpoint {
  /** Every earlier record is finished. */
  offset: number;
  /** Every outcome of later records stands at or after this offset of `attempts`. */
  attemptsOffset: number;
}

/** A record with work whose outcome is not stored yet. */
export interface OpenRecord extends Checkpoint {
  unfinished: number;
  progress: Progress;
}

/**
 * How far the work of one partition of one topic is done. A hanging request pins the committed offset, so the commit
 * also says where in `attempts` the next owner finds what was finished beyond it.
 */
export class Progress {
  private revoked = false;
  private readonly open: OpenRecord[] = [];
  private readonly inherited = new Set<string>();
  private lastInheritedOffset = -1;
  private nextOffset: number;

  constructor(
    readonly start: Checkpoint,
    private readonly isEvicted = () => false,
  ) {
    this.nextOffset = start.offset;
  }

  /** False once the partition is someone else's. */
  get owned(): boolean {
    return !this.revoked && !this.isEvicted();
  }

  revoke(): void {
    this.revoked = true;
  }

  /** Notes an outcome that an earlier owner stored. */
  inherit({ sourceOffset, sourceIndex, endpointId }: OutcomeBase): void {
    if (sourceOffset < this.start.offset) return;
    this.inherited.add(keyOf(sourceOffset, sourceIndex, endpointId));
    this.lastInheritedOffset = Math.max(this.lastInheritedOffset, sourceOffset);
  }

  hasOutcome(offset: number, index: number, endpointId: string): boolean {
    return offset <= this.lastInheritedOffset && this.inherited.has(keyOf(offset, index, endpointId));
  }

  /** The record starts with one unfinished piece: the reading of it. */
  read(offset: number, attemptsEnd: number): OpenRecord {
    if (offset > this.lastInheritedOffset && this.inherited.size > 0) this.inherited.clear();
    const record = { ...this.checkpointAt(offset, attemptsEnd), unfinished: 1, progress: this };
    this.open.push(record);
    this.nextOffset = offset + 1;
    return record;
  }

  checkpoint(attemptsEnd: number): Checkpoint {
    const firstOpen = this.open.findIndex(({ unfinished }) => unfinished > 0);
    this.open.splice(0, firstOpen < 0 ? this.open.length : firstOpen);
    const { offset, attemptsOffset } = this.open[0] ?? this.checkpointAt(this.nextOffset, attemptsEnd);
    return { offset, attemptsOffset };
  }

  private checkpointAt(offset: number, attemptsEnd: number): Checkpoint {
    // Inherited outcomes stand before today's end of `attempts`, and a second crash must find them again.
    return { offset, attemptsOffset: offset <= this.lastInheritedOffset ? this.start.attemptsOffset : attemptsEnd };
  }
}

function keyOf(offset: number, index: number, endpointId: string): string {
  return `${offset}.${index}.${endpointId}`;
}
