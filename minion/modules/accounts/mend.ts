import { UserError } from "../../../shared/errors.ts";

export interface Drift {
  /** For comments, so it holds no password. */
  readonly what: string;
  mend(): Promise<void> | void;
}

export const describeDrift = (drift: readonly Drift[]): string => drift.map(({ what }) => what).join("\n");

/** Mends in order, and gives why it stopped, if it did: what was changed before that must still be reported. */
export async function mendAll(drift: readonly Drift[]): Promise<string | undefined> {
  try {
    for (const one of drift) await one.mend();
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}
