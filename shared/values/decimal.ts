// Decimal digits of floats, rounded as Python rounds: from the exact binary value, with ties to even.
import { UserError } from "../errors.ts";

const MAX_DIGITS = 10_000;

/** A finite, non-negative float as an exact fraction, not in lowest terms. */
export function fractionOf(size: number): [numerator: bigint, denominator: bigint] {
  let [whole, denominator] = [size, 1n];
  for (; !Number.isInteger(whole); whole *= 2) denominator *= 2n;
  return [BigInt(whole), denominator];
}

/** A non-negative fraction times ten to the `digits`, rounded to a whole number. */
export function scaled([numerator, denominator]: [bigint, bigint], digits: number): bigint {
  if (Math.abs(digits) > MAX_DIGITS) throw new UserError(`A precision of ${digits} is too large.`);
  const shift = 10n ** BigInt(Math.abs(digits));
  const [top, bottom] = digits < 0 ? [numerator, denominator * shift] : [numerator * shift, denominator];
  const [quotient, twiceRest] = [top / bottom, (top % bottom) * 2n];
  return twiceRest > bottom || (twiceRest === bottom && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** Python's `round(number, digits)` for a float. */
export function roundFloat(number: number, digits: number): number {
  if (!Number.isFinite(number)) return number;
  return Math.sign(number) * Number(`${scaled(fractionOf(Math.abs(number)), digits)}e${-digits}`);
}

/** `%f` of a non-negative number. */
export function fixed(size: number, precision: number): string {
  const digits = String(scaled(fractionOf(size), precision)).padStart(precision + 1, "0");
  return precision ? `${digits.slice(0, -precision)}.${digits.slice(-precision)}` : digits;
}

/** The two parts of `%e` of a non-negative number. */
export function scientific(size: number, precision: number): [mantissa: string, exponent: number] {
  if (size === 0) return [fixed(0, precision), 0];
  // The logarithm may be one off, and rounding may carry, so start below and go up until the digits fit.
  for (let exponent = Math.floor(Math.log10(size)) - 1; ; exponent++) {
    const digits = String(scaled(fractionOf(size), precision - exponent));
    if (digits.length <= precision + 1) return [precision ? `${digits[0]}.${digits.slice(1)}` : digits, exponent];
  }
}
