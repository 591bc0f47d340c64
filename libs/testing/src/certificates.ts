import { isIP } from 'node:net';

/** A new certificate authority. Its keys live only in memory. For an untrusted certificate, make a second one. */
export async function createAuthority(): Promise<Authority> {
  // Loaded late: it is slow to load, and most tests need no certificate.
  const { generate } = await import('selfsigned');
  const common = { keyType: 'ec', algorithm: 'sha256', notBeforeDate: daysFromNow(-2) } as const;
  const root = await generate([{ name: 'commonName', value: `Test authority ${crypto.randomUUID()}` }], {
    ...common,
    extensions: [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  });

  return {
    ca: root.cert,
    async issue({ names = ['localhost', '127.0.0.1', '::1'], expired = false } = {}) {
      const altNames = names.map((name) =>
        isIP(name) ? { type: 7 as const, ip: name } : { type: 2 as const, value: name },
      );
      const leaf = await generate([{ name: 'commonName', value: 'Test receiver' }], {
        ...common,
        notAfterDate: daysFromNow(expired ? -1 : 30),
        ca: { key: root.private, cert: root.cert },
        extensions: [{ name: 'subjectAltName', altNames }],
      });
      return { key: leaf.private, cert: leaf.cert };
    },
  };
}

export interface Authority {
  /** The PEM certificate to trust. */
  ca: string;
  /** By default valid now, for localhost, 127.0.0.1 and ::1. */
  issue(options?: { names?: string[]; expired?: boolean }): Promise<Certificate>;
}

export interface Certificate {
  key: string;
  cert: string;
}

function daysFromNow(days: number): Date {
  return new Date(Date.now() + days * 86_400_000);
}
