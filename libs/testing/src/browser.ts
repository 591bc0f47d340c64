import { findChromium } from '@godwit/launcher';
import { chromium, type Browser, type Page } from 'playwright-core';

export type { Browser, BrowserContextOptions, Page } from 'playwright-core';

/** An organization with an endpoint, and one of that endpoint's attempts. */
export interface Sample {
  organizationId: string;
  endpointId: string;
  eventId: string;
  attemptId: string;
}

export interface View {
  name: string;
  /** After /dashboard. */
  path: string;
  /** A selector of what it shows last. */
  shows: string;
}

export async function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: await findChromium(), args: ['--disable-gpu', '--disable-quic'] });
}

/** Every view of the dashboard, as the admin key sees it. */
export function dashboardViews({ organizationId, endpointId, eventId, attemptId }: Sample): View[] {
  const organization = `/organizations/${organizationId}`;
  const endpoint = `${organization}/endpoints/${endpointId}`;
  const list = 'main :is(.table, .empty)';
  return [
    { name: 'overview', path: '', shows: 'canvas' },
    { name: 'organizations', path: '/organizations', shows: list },
    { name: 'organization search', path: `/organizations?search=${organizationId}`, shows: list },
    { name: 'catalog', path: '/event-types', shows: list },
    { name: 'keys', path: '/keys', shows: list },
    { name: 'endpoints', path: organization, shows: '.rate' },
    { name: 'endpoint', path: endpoint, shows: 'canvas' },
    { name: 'failed attempts', path: `${endpoint}?status=failed&range=retention`, shows: 'canvas' },
    { name: 'attempt', path: `${endpoint}?attempt=${attemptId}&of=${eventId}`, shows: '[aria-label="Request body"]' },
    { name: 'replays', path: `${endpoint}/replays`, shows: list },
    { name: 'health history', path: `${endpoint}/health`, shows: list },
    { name: 'endpoint settings', path: `${endpoint}/settings`, shows: '.facts' },
    { name: 'events', path: `${organization}/events`, shows: list },
    { name: 'failed events', path: `${organization}/events?state=failed`, shows: list },
    { name: 'event', path: `${organization}/events/${eventId}`, shows: '[aria-label="Body"]' },
    { name: 'organization settings', path: `${organization}/settings`, shows: list },
  ];
}

/** Waits until the view shows its data and no part of it is loading. Answers the time since the page was asked for. */
export async function untilUsable(page: Page, { shows }: View): Promise<number> {
  const usable = `document.querySelector(${JSON.stringify(shows)}) && !document.querySelector('[aria-busy]')`;
  // Not waitForFunction, whose eval the content security policy forbids.
  return page.evaluate<number>(`new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error('Not usable: ' + location.href + ' shows ' + document.body.innerText)), 30000);
    const check = () => (${usable} ? resolve(performance.now()) : requestAnimationFrame(check));
    check();
  })`);
}

/** Opens each view as a first visit does, with an empty cache, and answers how long it took to become usable. */
export async function timeViews(
  { url, adminKey }: { url: string; adminKey: string },
  sample: Sample,
): Promise<{ view: string; usableMs: number }[]> {
  const browser = await launchBrowser();
  const times = [];
  try {
    for (const view of dashboardViews(sample)) {
      const page = await browser.newPage();
      await page.goto(`${url}/dashboard${view.path}#token=${adminKey}`, { waitUntil: 'commit' });
      times.push({ view: view.name, usableMs: Math.round(await untilUsable(page, view)) });
      await page.close();
    }
  } finally {
    await browser.close();
  }
  return times;
}
