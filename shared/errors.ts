/** A place in a user's file. */
export interface Place {
  readonly file: string;
  readonly line?: number;
}

export const describePlace = ({ file, line }: Place): string => (line ? `${file}, line ${line}` : file);

/** A failure that its message explains to the user. Any other error is a fault of ours, and is logged with its stack. */
export class UserError extends Error {
  constructor(
    readonly reason: string,
    readonly place?: Place,
  ) {
    super(place ? `${describePlace(place)}: ${reason}` : reason);
  }
}

/** A function was called with arguments that it does not take. */
export class ArgumentError extends UserError {}

/** There is no function or state of that name. */
export class UnknownFunctionError extends UserError {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** For the log of a fault that nobody expected. */
export const stackOf = (error: unknown): string => `${error instanceof Error ? error.stack : error}`;

/** The `code` of a system error, such as ENOENT. */
export const codeOf = (error: unknown): string | undefined =>
  error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
