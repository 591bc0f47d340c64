import { readFileSync } from 'node:fs';
import { settingsPage } from './settings-page.ts';
import { settingVariables } from './settings.ts';

it('has one row for each setting (if not, add it to setting-meanings.ts)', () => {
  expect(
    settingsPage()
      .match(/(?<=^\| `)\w+/gm)
      .sort(),
  ).toEqual(settingVariables.toSorted());
});

it('takes defaults and bounds from the code that reads the settings', () => {
  expect(settingsPage()).toMatch(/`GODWIT_RETENTION` \| `3d` \|.*\| a duration from 1s to 365d \|/);
});

it('is committed as it is generated (if not, run "npm run settings-page")', () => {
  expect(readFileSync(new URL('../../../docs/settings.md', import.meta.url), 'utf8')).toBe(settingsPage());
});
