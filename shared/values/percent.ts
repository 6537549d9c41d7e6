// Python's `%` on text.
import { UserError } from "../errors.ts";
import { character, convert, formatFloat, formatPlain, formatWhole, type Spec } from "./format.ts";
import { characters } from "./text.ts";
import { isDict, isFloat, isInt, isList, numeric, Tuple, typeName, type Value } from "./value.ts";

const DIRECTIVE = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d+)?(?:\.(\*|\d*))?[hlL]?(.?)/gs;

function formatOne(value: Value, spec: Spec): string {
  const { type } = spec;
  const precision = type === "c" ? undefined : spec.precision;
  const plain = { ...spec, precision, fill: " ", side: spec.side === "<" ? "<" : ">" };
  if (/[sra]/.test(type)) return formatPlain(convert(value, type), plain);
  if (type === "c" && typeof value === "string" && characters(value).length === 1) return formatPlain(value, plain);
  const number = numeric(value);
  if (number === undefined || (isFloat(value) && /[coxX]/.test(type))) {
    throw new UserError(`'%${type}' cannot format a value of type ${typeName(value)}.`);
  }
  if (/[eEfFgG]/.test(type)) return formatFloat(Number(number), spec);
  if (type === "c") return formatPlain(character(number), plain);
  if (typeof number === "number" && !Number.isFinite(number)) throw new UserError(`'%${type}' needs a finite number.`);
  return formatWhole(typeof number === "bigint" ? number : BigInt(Math.trunc(number)), spec);
}

/** `template % operand`, where the operand is a tuple of values, a mapping for `%(name)s`, or the one value. */
export function percentFormat(template: string, operand: Value): string {
  const values: Value[] = operand instanceof Tuple ? operand : [operand];
  let used = 0;

  function next(): Value {
    if (used >= values.length) throw new UserError(`The format '${template}' needs more than ${used} values.`);
    return values[used++] ?? null;
  }

  function byName(key: string): Value {
    const found = isDict(operand) ? operand.get(key) : undefined;
    if (found === undefined) throw new UserError(`The format '${template}' needs a mapping with the key '${key}'.`);
    return found;
  }

  function amount(written: string): number {
    const found = written === "*" ? next() : Number(written);
    if (!isInt(found)) throw new UserError("A '*' in a format needs a whole number.");
    return Number(found);
  }

  const text = template.replace(DIRECTIVE, (all, key, flags: string, widthText, precisionText, type: string) => {
    if (all === "%%") return "%";
    if (!/[sracdiuoxXeEfFgG]/.test(type))
      throw new UserError(`'${all}' is not a format. Write '%%' for a percent sign.`);
    const width = amount(widthText ?? "");
    const precision = precisionText === undefined ? undefined : Math.max(amount(precisionText), 0);
    const side = flags.includes("-") || width < 0 ? "<" : flags.includes("0") ? "=" : ">";
    const sign = flags.includes("+") ? "+" : flags.includes(" ") ? " " : "-";
    const spec = { side, sign, precision, type, width: Math.abs(width), alternate: flags.includes("#") };
    return formatOne(key === undefined ? next() : byName(key), { ...spec, fill: side === "=" ? "0" : " " });
  });
  const mayBeUnused = isDict(operand) || (isList(operand) && !(operand instanceof Tuple));
  if (used < values.length && !mayBeUnused) {
    throw new UserError(`The format '${template}' takes ${used} values, and got ${values.length}.`);
  }
  return text;
}
