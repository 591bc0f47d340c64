import { SecretBox } from './secret-box.ts';
import { readSettings } from './settings.ts';

const boxWith = (letter) => new SecretBox(readSettings({ GODWIT_ENCRYPTION_KEY: letter.repeat(32) }));

it('opens a secret only with the same key, for the same owner', () => {
  const sealed = boxWith('a').seal('whsec_secret', 'whk_1');
  expect(sealed).not.toBe(boxWith('a').seal('whsec_secret', 'whk_1'));
  expect(boxWith('a').open(sealed, 'whk_1')).toBe('whsec_secret');
  expect(() => boxWith('b').open(sealed, 'whk_1')).toThrow('GODWIT_ENCRYPTION_KEY');
  expect(() => boxWith('a').open(sealed, 'whk_2')).toThrow('GODWIT_ENCRYPTION_KEY');
});
