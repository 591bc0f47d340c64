/**
 * The final status in the first bytes of an answer, past any interim (1xx) answers; undefined if it is not there.
 *
 * undici tells a status only once all headers are in and valid, while by D4 the status line decides. It also hangs up
 * on a `100 Continue` that it did not ask for, which HTTP allows, so that is changed in place to a 102, which it skips.
 */
export function readStatusLine(bytes: Buffer): number | undefined {
  for (let start = 0; ;) {
    const line = bytes.toString('latin1', start, start + 13);
    if (!/^HTTP\/1\.[01] [1-9]\d\d[ \r\n]$/.test(line)) return undefined;
    const status = Number(line.slice(9, 12));
    if (status >= 200) return status;
    if (status === 100) bytes.write('102', start + 9, 'latin1');

    const end = bytes.indexOf('\r\n\r\n', start);
    if (end < 0) return undefined;
    start = end + 4;
  }
}
