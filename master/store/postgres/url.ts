import { type Place, UserError } from "../../../shared/errors.ts";

/** An unencoded `/`, `?` or `#` ends a password early: its start is taken for the host, and its `@` comes after that. */
const cutsPassword = ({ pathname, hash, searchParams }: URL): boolean =>
  [pathname, hash, ...searchParams.keys()].some((part) => part.includes("@"));

/** Undefined for the embedded store. The text may hold a password, so no message quotes it. */
export function postgresUrl(text: string | undefined, place?: Place): URL | undefined {
  if (text === undefined || text === "sqlite") return undefined;
  // libpq lets the host be left out after a user, for `?host=/run/postgresql`. The URL standard does not.
  const whole = text.trim().replace(/^(\w+:\/\/[^/@]*@)\//, "$1localhost/");
  const url = /^postgres(ql)?:\/\//.test(whole) && URL.canParse(whole) && new URL(whole);
  if (url && !cutsPassword(url)) return url;
  throw new UserError(
    "A store is 'sqlite' or postgres://USER:PASSWORD@HOST:PORT/DATABASE, with one host. " +
      "Percent-encode any of @ : / ? # % in the password.",
    place,
  );
}

export const describeUrl = ({ host, pathname, searchParams }: URL): string =>
  `postgres://${searchParams.get("host") ?? host}${pathname}`;

/** With this parameter the driver reads `sslmode` as libpq does. */
export function driverUrl(url: URL): string {
  const copy = new URL(url);
  copy.searchParams.set("uselibpqcompat", "true");
  return copy.href;
}
