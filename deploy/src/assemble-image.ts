import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';

/* Copies what `godwit run` needs, and nothing else, from a built workspace into a new folder. */

interface Manifest {
  name: string;
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

const ROOT = resolve(import.meta.dirname, '../..');
/** Its dependencies are in its bundle. */
const DASHBOARD = '@godwit/dashboard';
/** The parts of our own packages that are used at run time, where they differ from the usual. */
const OWN_PARTS: Record<string, string[]> = { [DASHBOARD]: ['dist/site'], '@godwit/launcher': ['src'] };
const NOT_RUN = /(\.[cm]?ts|\.map|\.tsbuildinfo|(?<!(licen[cs]e|notice))\.md)$/i;

const [folder] = process.argv.slice(2);
if (!folder || existsSync(folder)) {
  console.error('Name a folder that does not exist yet: npm run image -- FOLDER');
  process.exit(1);
}
const inImage = (path: string) => resolve(folder, relative(ROOT, path));

const packages = new Set([join(ROOT, 'apps/cli')]);
for (const source of packages) {
  const manifest = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8')) as Manifest;
  const own = manifest.name.startsWith('@godwit/');
  const parts = own ? ['package.json', ...(OWN_PARTS[manifest.name] ?? ['dist'])] : ['.'];
  if (own && existsSync(join(source, 'proto'))) parts.push('proto');
  for (const part of parts) copy(join(source, part), join(source, 'node_modules'));
  for (const name of needsOf(manifest)) {
    const installed = locate(name, source);
    if (installed) packages.add(followLink(installed));
    else if (!manifest.optionalDependencies?.[name]) throw new Error(`${manifest.name} needs ${name}: run "npm ci".`);
  }
}
cpSync(join(ROOT, 'LICENSE'), inImage(join(ROOT, 'LICENSE')));

function copy(path: string, except: string): void {
  const filter = (source: string) => source !== except && !(NOT_RUN.test(source) && lstatSync(source).isFile());
  cpSync(path, inImage(path), { recursive: true, filter });
}

function needsOf(manifest: Manifest): string[] {
  if (manifest.name === DASHBOARD) return [];
  const { dependencies, optionalDependencies, peerDependencies = {}, peerDependenciesMeta = {} } = manifest;
  const peers = Object.keys(peerDependencies).filter((name) => !peerDependenciesMeta[name]?.optional);
  return [...Object.keys({ ...dependencies, ...optionalDependencies }), ...peers].filter(
    (name) => !name.startsWith('@types/'),
  );
}

/** Where Node finds `name` for a module in `from`. */
function locate(name: string, from: string): string | undefined {
  const path = join(from, 'node_modules', name);
  if (existsSync(path)) return path;
  return from === ROOT ? undefined : locate(name, dirname(from));
}

/** npm links our own packages into node_modules, and so does the image. */
function followLink(installed: string): string {
  const source = realpathSync(installed);
  const link = inImage(installed);
  if (source !== installed && !lstatSync(link, { throwIfNoEntry: false })) {
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(relative(dirname(installed), source), link);
  }
  return source;
}
