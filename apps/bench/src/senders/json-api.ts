import { request } from 'undici';
import { LOOPBACK } from '../loopback.ts';

const ANSWER_WITHIN_MS = 30_000;

/** A sender's HTTP API on this machine, with a bearer key. */
export class JsonApi {
  constructor(
    readonly port: number,
    private readonly key: string,
    private readonly signal?: AbortSignal,
  ) {}

  async json<Answer>(method: string, path: string, body?: object, organization?: string): Promise<Answer> {
    return JSON.parse(await this.call(method, path, body, organization)) as Answer;
  }

  async call(method: string, path: string, body?: object, organization?: string): Promise<string> {
    const answer = await request(`http://${LOOPBACK}:${this.port}${path}`, {
      method,
      headers: {
        authorization: `Bearer ${this.key}`,
        'x-organization-id': organization,
        'content-type': body && 'application/json',
      },
      body: body && JSON.stringify(body),
      signal: this.signal && AbortSignal.any([this.signal]),
      headersTimeout: ANSWER_WITHIN_MS,
      bodyTimeout: ANSWER_WITHIN_MS,
    });
    const text = await answer.body.text();
    if (answer.statusCode >= 300) throw new Error(`${method} ${path} was answered with ${answer.statusCode}: ${text}`);
    return text;
  }

  /** The bytes of a POST, for a bare socket. Each of `headers` ends with its line break. */
  rawPost(path: string, body: string, headers = ''): string {
    return (
      `POST ${path} HTTP/1.1\r\nhost: ${LOOPBACK}:${this.port}\r\nauthorization: Bearer ${this.key}\r\n${headers}` +
      `content-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`
    );
  }
}
