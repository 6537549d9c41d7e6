/** A glob that matches this text alone. */
export const exactly = (text: string): string => text.replace(/[*?[]/g, "[$&]");

/** What somebody typed into a filter, as a glob: plain text may stand anywhere. */
export const containing = (text?: string): string | undefined => (text && !/[*?[]/.test(text) ? `*${text}*` : text);
