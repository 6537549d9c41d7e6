import format from "strftime";

/** Where the library's letters differ from those of Python in the C locale. */
const SPELT_OUT: Record<string, string> = {
  "%c": "%a %b %e %H:%M:%S %Y",
  "%x": "%m/%d/%y",
  "%X": "%H:%M:%S",
  "%f": "%L000",
  "%z": "",
  "%Z": "",
};

/** Python's `strftime`, in local time. */
export const formatDate = (pattern: string, date = new Date()): string =>
  format(
    pattern.replace(/%./g, (code) => SPELT_OUT[code] ?? code),
    date,
  );
