import * as v from "valibot";
import { messageOf, UserError } from "../../../shared/errors.ts";
import { didYouMean } from "../../../shared/values/nearest.ts";
import { NotAllowed, type Principal } from "../../access/access.ts";
import { isSame } from "../../access/secrets.ts";
import { namedToken } from "../auth.ts";
import type { ApiContext } from "../context.ts";
import { HttpError } from "../errors.ts";
import type { Route } from "./shapes/routes.ts";

type Schema = NonNullable<Route["query"]>;

/** It never quotes a value, which may be a password. */
function explain(issue: v.BaseIssue<unknown>, known: readonly string[]): string {
  const name = v.getDotPath(issue);
  if (name === null) return "It must be a JSON object.";
  if (issue.expected === "never") return `There is no '${name}'.${didYouMean(name, known)}`;
  if (issue.input === undefined) return `'${name}' is missing.`;
  if (issue.type.endsWith("_length")) return `The length of '${name}' must be ${issue.expected}.`;
  const article = /^[a-z]/i.test(issue.expected ?? "") ? "of the type " : "";
  return `'${name}' must be ${issue.expected ? article + issue.expected : "a whole number"}.`;
}

function check(schema: Schema, input: unknown, part: string): unknown {
  const { success, output, issues } = v.safeParse(schema, Array.isArray(input) ? null : input);
  if (success) return output;
  const problems = issues.map((issue) => explain(issue, Object.keys(schema.entries)));
  throw new UserError(`The ${part} is wrong. ${problems.join(" ")}`);
}

const takesNumber = (entry: v.ObjectEntries[string] | undefined): boolean =>
  entry !== undefined && ("wrapped" in entry ? (entry.wrapped as v.GenericSchema) : entry).type === "number";

const NOTHING = v.strictObject({});

/** An empty parameter counts as none, as a form sends it. */
export function queryOf(c: ApiContext, { query: schema = NOTHING, stream }: Route): unknown {
  const resumed = stream && c.req.header("Last-Event-ID");
  const given = Object.entries({ ...c.req.query(), ...(resumed && { after: resumed }) }).filter(([, text]) => text);
  const typed = given.map(([name, text]) => [name, takesNumber(schema.entries[name]) ? Number(text) : text]);
  return check(schema, Object.fromEntries(typed), "query");
}

export async function bodyOf(c: ApiContext, { method, body: schema = NOTHING }: Route): Promise<unknown> {
  const text = method === "GET" ? "" : (await c.req.text()).trim();
  if (text && !/^application\/json\s*(;|$)/i.test(c.req.header("Content-Type") ?? "")) {
    throw new HttpError(415, "Send the body as JSON, with 'Content-Type: application/json'.");
  }
  return check(schema, text ? parse(text) : {}, "body");
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's message quotes the text.
    const position = /at position \d+/.exec(messageOf(error))?.[0];
    throw new UserError(`The body is not valid JSON${position ? `, ${position}` : ""}.`);
  }
}

/** A browser adds the cookie to any page's request. Only a page that could read the session knows its CSRF token. */
export function checkCsrf(c: ApiContext, { method }: Route, { csrf }: Principal): void {
  if (method === "GET" || namedToken(c)) return;
  if (csrf && isSame(c.req.header("X-CSRF-Token") ?? "", csrf)) return;
  throw new NotAllowed("With the cookie, send the session's 'csrf' as X-CSRF-Token. GET /api/v1/session gives it.");
}
