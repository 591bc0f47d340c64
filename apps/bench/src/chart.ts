import { format, rateOf, type Result } from './report.ts';

const [WIDTH, LABELS, FIGURES, BAR, GAP, TOP] = [720, 190, 60, 18, 12, 40];
const COLOURS: Record<string, string> = { godwit: '#b4531f', outpost: '#7b8794', svix: '#a9b3be' };

/** An SVG with a bar for Godwit and each peer, in each scenario that runs flat out. */
export function chart(results: Result[]): string {
  const shown = results.filter(({ scenario, sender }) => !scenario.eventsPerSecond && sender in COLOURS);
  const scale = (WIDTH - LABELS - FIGURES) / Math.max(...shown.map(rateOf));
  const shapes = [];
  let y = TOP;
  for (const [name, bars] of Map.groupBy(shown, ({ scenario }) => scenario.name)) {
    shapes.push(`<text x="12" y="${y + 13}" font-weight="600">${name}</text>`);
    for (const result of bars) {
      const length = Math.round(rateOf(result) * scale);
      shapes.push(
        `<text x="${LABELS - 8}" y="${y + 13}" text-anchor="end">${result.sender}</text>`,
        `<rect x="${LABELS}" y="${y}" width="${length}" height="${BAR - 2}" fill="${COLOURS[result.sender] ?? ''}"/>`,
        `<text x="${LABELS + length + 6}" y="${y + 13}">${format(rateOf(result))}</text>`,
      );
      y += BAR;
    }
    y += GAP;
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y}" font-family="sans-serif" font-size="13" fill="#1f2933">`,
    `<rect width="${WIDTH}" height="${y}" fill="#fff"/>`,
    '<text x="12" y="24" font-size="15" font-weight="600">Deliveries a second</text>',
    ...shapes,
    '</svg>\n',
  ].join('\n');
}
