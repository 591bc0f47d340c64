import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ROOT = join(import.meta.dirname, '../../..');

const find = (...patterns) => globSync(patterns, { cwd: ROOT });
const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const prose = (page) => read(page).replaceAll(/^ *```.*?^ *```/gms, '');
const pages = find('*.md', 'docs/*.md', 'libs/*/README.md');

/** As GitHub makes them. */
function anchorsOf(page) {
  const headings = prose(page).match(/(?<=^#+ ).*/gm);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function leadsSomewhere(file, anchor) {
  return existsSync(join(ROOT, file)) && (!anchor || anchorsOf(file).includes(anchor));
}

it('has a file and a heading behind each of its links', () => {
  const links = pages.flatMap((page) =>
    (prose(page).match(/(?<=\]\()(?!https?:)[^)]+/g) ?? []).map((link) => ({ page, link })),
  );
  const broken = links.filter(({ page, link }) => {
    const [path, anchor] = link.split('#');
    return !leadsSomewhere(path ? join(dirname(page), path) : page, anchor);
  });
  expect(links.length).toBeGreaterThan(pages.length);
  expect(broken).toEqual([]);
});

it('has each page that the code names', () => {
  const files = find('{apps,libs,examples}/*/src/**/*.{ts,tsx}', '{bin,deploy}/{src,monitoring}/**/*.*', '*.yml');
  const named = files.flatMap((file) => read(file).match(/\bdocs\/[\w-]+\.md(#[\w-]+)?/g) ?? []);
  expect(named).toContain('docs/runbook.md');
  expect(named.filter((link) => !leadsSomewhere(...link.split('#')))).toEqual([]);
});

it('lists each page in the README', () => {
  expect(find('docs/*.md').filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});
