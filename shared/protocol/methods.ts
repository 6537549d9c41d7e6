// Closed tables of methods, whose parameters are checked on arrival and typed on both ends.
import * as v from "valibot";
import { UserError } from "../errors.ts";
import { type Dict, isDict, type Value } from "../values/value.ts";
import { isTooDeep, isValue, MAX_DEPTH } from "./codec.ts";
import type { Dispatch, Incoming, Peer } from "./peer.ts";

export const valueSchema = v.custom<Value>((data) => isValue(data), "it is not a value");
export const dictSchema = v.custom<Dict>((data) => isDict(data) && isValue(data), "it is not a mapping of values");
export const bytesSchema = v.custom<Uint8Array>((data) => data instanceof Uint8Array, "it is not bytes");
export const countSchema = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

/** A list that may be given as a read-only one. */
export const listSchema = <T>(item: v.GenericSchema<T>): v.GenericSchema<readonly T[]> => v.array(item);

export const callSchema = v.object({ function: v.string(), args: listSchema(valueSchema), kwargs: dictSchema });
export const targetSchema = v.object({ expression: valueSchema, type: v.string(), delimiter: v.optional(v.string()) });

export interface Method<Params = unknown, Answer = unknown> {
  readonly params: v.GenericSchema<Params>;
  /** Only a type. */
  readonly answer?: Answer;
}

export type MethodTable = Readonly<Record<string, Method>>;
export type ParamsOf<M> = M extends { params: v.GenericSchema<infer Params> } ? Params : never;
export type AnswerOf<M> = M extends Method<unknown, infer Answer> ? Answer : never;

/** `method<Answer>()({ name: schema })`. Fields that a later release adds are dropped, not refused. */
export const method =
  <Answer = void>() =>
  <Entries extends v.ObjectEntries>(
    entries: Entries,
  ): Method<v.InferInput<v.ObjectSchema<Entries, undefined>>, Answer> => ({
    params: v.object(entries) as v.GenericSchema<v.InferInput<v.ObjectSchema<Entries, undefined>>>,
  });

/** The message names the field and never quotes it, for it may be a secret. */
export function checkParams<T>(name: string, schema: v.GenericSchema<T>, params: unknown): T {
  const checked = v.safeParse(schema, params, { abortEarly: true });
  if (checked.success) return checked.output;
  const [issue] = checked.issues;
  const field = v.getDotPath(issue) ?? "body";
  if (isTooDeep(issue.input))
    throw new UserError(`The '${field}' of the request '${name}' nests over ${MAX_DEPTH} deep.`);
  throw new UserError(`The request '${name}' has a missing or bad '${field}'.`);
}

export type Handlers<Table extends MethodTable> = {
  readonly [Name in keyof Table]: (
    params: ParamsOf<Table[Name]>,
    incoming: Incoming,
  ) => AnswerOf<Table[Name]> | Promise<AnswerOf<Table[Name]>>;
};

/** A peer's `dispatch` that answers this table and nothing else. */
export function serve<Table extends MethodTable>(table: Table, handlers: Handlers<Table>): Dispatch {
  return (name, params, incoming) => {
    const entry = Object.hasOwn(table, name) ? table[name] : undefined;
    if (!entry) throw new UserError(`There is no method '${name.slice(0, 80)}' here.`);
    return handlers[name as keyof Table](checkParams(name, entry.params, params) as never, incoming);
  };
}

export type Ask<Table extends MethodTable> = <Name extends keyof Table & string>(
  name: Name,
  params: ParamsOf<Table[Name]>,
) => Promise<AnswerOf<Table[Name]>>;

/** Typed requests: `asker<typeof TO_MASTER>(peer)("file.stat", { path, saltenv })`. */
export const asker = <Table extends MethodTable>(peer: Pick<Peer, "request">): Ask<Table> =>
  ((name: string, params: unknown) => peer.request(name, params)) as Ask<Table>;
