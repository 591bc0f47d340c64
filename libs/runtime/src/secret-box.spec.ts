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

it('opens with the previous key too, and seals only with the present one', () => {
  const box = new SecretBox(
    readSettings({ GODWIT_ENCRYPTION_KEY: 'b'.repeat(32), GODWIT_ENCRYPTION_KEY_PREVIOUS: 'a'.repeat(32) }),
  );
  expect(box.open(boxWith('a').seal('old', 'whk_1'), 'whk_1')).toBe('old');
  expect(boxWith('b').open(box.seal('new', 'whk_1'), 'whk_1')).toBe('new');
  expect(() => box.open(boxWith('c').seal('other', 'whk_1'), 'whk_1')).toThrow('GODWIT_ENCRYPTION_KEY');
});
