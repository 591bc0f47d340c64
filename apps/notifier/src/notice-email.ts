import type { AnswerOf, Notice, questions } from '@godwit/contracts';
import { pauseDueAt } from '@godwit/policy';
import type { Settings } from '@godwit/runtime';
import escapeHtml from 'escape-html';

/** Says which endpoint, since when, the last error, and what to do by when. */
export function noticeEmail(settings: EmailSettings, notice: AddressedNotice, endpoint: Endpoint): Email {
  const { organizationId, endpointId, outage } = notice;
  const { state, opening, steps, deadline } = (notice.type === 'degraded' ? degraded : paused)(settings, notice);
  const details = Object.entries({
    Organization: endpoint.organizationName,
    Endpoint: endpointId,
    URL: endpoint.url,
    Description: endpoint.description,
    'Failing since': time(outage.since),
    'Last error': outage.lastError,
  }).flatMap(([name, value]) => (value ? `${name}: ${oneLine(value)}` : []));
  const link =
    settings.publicUrl && `${settings.publicUrl}/dashboard/organizations/${organizationId}/endpoints/${endpointId}`;

  const text = [opening, details.join('\n'), steps.map((step, index) => `${index + 1}. ${step}`).join('\n'), deadline];
  const html = [
    `<p>${escapeHtml(opening)}</p>`,
    `<p>${details.map((line) => escapeHtml(line)).join('<br>\n')}</p>`,
    `<ol>${steps.map((step) => `<li>${escapeHtml(step)}</li>`).join('\n')}</ol>`,
    `<p><strong>${escapeHtml(deadline)}</strong></p>`,
  ];
  if (link) {
    text.push(`The endpoint's page: ${link}`);
    html.push(`<p><a href="${escapeHtml(link)}">Open the endpoint's page</a></p>`);
  }
  return {
    subject: `Your webhook endpoint at ${new URL(endpoint.url).host} ${state}`,
    text: `${text.join('\n\n')}\n`,
    html: `<!doctype html>\n<html lang="en"><body>\n${html.join('\n')}\n</body></html>\n`,
  };
}

export interface Email {
  subject: string;
  text: string;
  html: string;
}

type EmailSettings = Pick<Settings, 'pauseAfterMs' | 'retentionMs' | 'publicUrl'>;
type AddressedNotice = Notice & { organizationId: string; endpointId: string };
type Endpoint = NonNullable<AnswerOf<typeof questions.describeEndpoint>>;

const REPAIR = 'Repair the receiver so that it answers with a 2xx status, or give the endpoint a new URL.';

function degraded(settings: EmailSettings, { outage }: Notice) {
  return {
    state: 'is failing',
    opening:
      'A delivery to your webhook endpoint failed, so it was marked as degraded. ' +
      'It still gets events and retries, and becomes active again with its next success.',
    steps: [
      REPAIR,
      'Send a test, to see that it works.',
      `Replay the failed events since ${instant(outage.since)}, to get those whose retries have run out.`,
    ],
    deadline:
      `If it keeps failing until ${time(pauseDueAt(settings, outage))}, it will be paused. ` +
      `Replay by ${time(outage.since + settings.retentionMs)}, when the first failed attempts leave the log.`,
  };
}

function paused(settings: EmailSettings, { outage, at }: Notice) {
  return {
    state: 'has been paused',
    opening: `Your webhook endpoint kept failing, and was paused at ${time(at)}. It gets no events until you resume it.`,
    steps: [
      REPAIR,
      'Send a test, to see that it works. Tests are sent during a pause too.',
      'Resume the endpoint: set its status to active.',
      `Then replay since ${instant(outage.since)}, and include missed events (include_missed).`,
    ],
    deadline:
      `Replay by ${time(at + settings.retentionMs)} to get every event that was published during the pause. ` +
      'Events that failed before the pause expire sooner, so the earlier you replay, the more you get back.',
  };
}

/** As the API takes it, and early enough to cover the start of the first failed attempt. */
function instant(failedAt: number): string {
  return `${new Date(failedAt - 10 * 60_000).toISOString().slice(0, 16)}:00Z`;
}

function time(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** Others' text cannot start a line that looks like ours, or reorder one. */
function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]+/gu, ' ');
}
