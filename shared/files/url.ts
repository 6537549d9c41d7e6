export interface SaltUrl {
  /** Relative to the roots. */
  readonly path: string;
  /** The environment that the URL itself names. */
  readonly saltenv?: string;
}

/** Takes `salt://path?saltenv=name` apart; undefined for any other kind of source. */
export function parseSaltUrl(url: string): SaltUrl | undefined {
  if (!url.startsWith("salt://")) return undefined;
  // A leading `|` marks a path whose `?` is part of the name. The old `?env=` selects nothing.
  const [, path = "", key, value] = /^salt:\/\/\|*(.*?)(?:\?(saltenv|env)=(.*))?$/s.exec(url) ?? [];
  return key === "saltenv" && value ? { path, saltenv: value } : { path };
}

export const saltUrl = (path: string, saltenv?: string): string =>
  `salt://${path}${saltenv ? `?saltenv=${saltenv}` : ""}`;

/** A URL without its user, password and query, for messages and logs. */
export const withoutCredentials = (url: string): string =>
  url.replace(/(\w:\/\/)[^/\s]*@/g, "$1").replace(/(https?:\/\/[^\s?]*)\?[^\s'"]*/g, "$1");
