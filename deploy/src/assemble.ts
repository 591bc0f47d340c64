import { cpSync, existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';

/*
 * Copies what runs, and nothing else, from a built workspace into a new folder: the content of the image, and of the
 * npm package. npm packs no links, so our own packages become real folders in node_modules.
 */

interface Manifest {
  name: string;
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

const ROOT = resolve(import.meta.dirname, '../..');
const CLI = join(ROOT, 'apps/cli');
/** Its dependencies are in its bundle. */
const DASHBOARD = '@godwit/dashboard';
/** The parts of our own packages that are used at run time, where they differ from the usual. */
const OWN_PARTS: Record<string, string[]> = { [DASHBOARD]: ['dist/site'], '@godwit/launcher': ['src'] };
const FILES_NOT_RUN = /(\.[cm]?ts|\.map|(?<!(licen[cs]e|notice))\.md|(^|[.-])(test|spec)\.[cm]?js)$|^\./i;
const FOLDERS_NOT_RUN = /^(tests?|__tests__|examples?|benchmarks?|\..*)$/;

const [folder] = process.argv.slice(2);
if (!folder || existsSync(folder)) {
  console.error('Name a folder that does not exist yet: npm run image -- FOLDER');
  process.exit(1);
}

/** Where each package is in the workspace, and where it goes. */
const places = new Map([[CLI, resolve(folder, relative(ROOT, CLI))]]);
for (const [source, place] of places) {
  const manifest = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8')) as Manifest;
  const own = manifest.name.startsWith('@godwit/');
  const parts = own ? ['package.json', ...(OWN_PARTS[manifest.name] ?? ['dist'])] : ['.'];
  if (own && existsSync(join(source, 'proto'))) parts.push('proto');
  const filter = (path: string) => path !== join(source, 'node_modules') && isRun(path);
  for (const part of parts) cpSync(join(source, part), join(place, part), { recursive: true, filter });
  for (const name of needsOf(manifest)) {
    const owner = ownerOf(name, source);
    if (owner) {
      const ownersPlace = places.get(owner) ?? resolve(folder, relative(ROOT, owner));
      places.set(realpathSync(join(owner, 'node_modules', name)), join(ownersPlace, 'node_modules', name));
    } else if (!manifest.optionalDependencies?.[name]) throw new Error(`${manifest.name} needs ${name}: run "npm ci".`);
  }
}
cpSync(join(ROOT, 'LICENSE'), join(folder, 'LICENSE'));

function isRun(path: string): boolean {
  return !(statSync(path).isFile() ? FILES_NOT_RUN : FOLDERS_NOT_RUN).test(basename(path));
}

function needsOf(manifest: Manifest): string[] {
  if (manifest.name === DASHBOARD) return [];
  const { dependencies, optionalDependencies, peerDependencies = {}, peerDependenciesMeta = {} } = manifest;
  const peers = Object.keys(peerDependencies).filter((name) => !peerDependenciesMeta[name]?.optional);
  return [...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers].filter(
    (name) => !name.startsWith('@types/'),
  );
}

/** The folder in whose node_modules Node finds `name`, for a module in `from`. */
function ownerOf(name: string, from: string): string | undefined {
  if (existsSync(join(from, 'node_modules', name))) return from;
  return from === ROOT ? undefined : ownerOf(name, dirname(from));
}
