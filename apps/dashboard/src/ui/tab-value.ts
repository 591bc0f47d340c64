import { useSyncExternalStore } from 'react';

/** A value that lasts as long as the tab, through reloads. */
export class TabValue {
  private value: string | null = null;
  private readonly listeners = new Set<() => void>();

  constructor(private readonly name: string) {
    unlessRefused(() => (this.value = sessionStorage.getItem(name)));
  }

  readonly get = () => this.value;

  readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  set(value: string | null): void {
    this.value = value;
    unlessRefused(() =>
      value === null ? sessionStorage.removeItem(this.name) : sessionStorage.setItem(this.name, value),
    );
    for (const listener of this.listeners) listener();
  }
}

export function useTabValue({ subscribe, get }: TabValue): string | null {
  return useSyncExternalStore(subscribe, get);
}

function unlessRefused(touchStorage: () => unknown): void {
  try {
    touchStorage();
  } catch {
    // A browser may refuse storage to a frame. The value then lasts until the next reload.
  }
}
