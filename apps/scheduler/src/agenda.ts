/** Until an endpoint's lane has said what it can take. */
const FIRST_WINDOW = 16;

export interface Entry {
  endpointId: string;
  partition: number;
  window: number;
  at: number;
}

/** When to look at each endpoint's waiting deliveries next. Only a hint: the table holds the truth. */
export class Agenda {
  private readonly entries = new Map<string, Entry>();

  /** An earlier time stays. */
  note(endpointId: string, partition: number, at: number, window?: number): void {
    const known = this.entries.get(endpointId);
    this.entries.set(endpointId, {
      endpointId,
      partition,
      window: window ?? known?.window ?? FIRST_WINDOW,
      at: Math.min(at, known?.at ?? at),
    });
  }

  /** Puts back an entry that was taken, unless newer word about its window has come meanwhile. */
  putBack(entry: Entry, at: number): void {
    this.note(entry.endpointId, entry.partition, at, (this.entries.get(entry.endpointId) ?? entry).window);
  }

  /** Removes and answers due entries. An entry that is put back goes to the end, so endpoints take turns. */
  takeDue(now: number, most: number): Entry[] {
    const due = [];
    for (const entry of this.entries.values()) {
      if (entry.at > now) continue;
      this.entries.delete(entry.endpointId);
      if (due.push(entry) === most) break;
    }
    return due;
  }

  nextAt(): number {
    let earliest = Infinity;
    for (const { at } of this.entries.values()) earliest = Math.min(earliest, at);
    return earliest;
  }
}
