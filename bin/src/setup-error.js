/** Something that Godwit needs is missing. The message is one sentence that says what to do. */
export class SetupError extends Error {}
