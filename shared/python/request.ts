// One request to Python, with all that Python asks back before it answers.
import { AsyncLocalStorage } from "node:async_hooks";
import { ArgumentError, messageOf, UnknownFunctionError, UserError } from "../errors.ts";
import { perJob, type WritingContext } from "../functions/context.ts";
import { type Data, toValue, type Value } from "../values/value.ts";
import { CALLBACKS } from "./callbacks.ts";
import { EndedError, type Interpreter } from "./interpreter.ts";
import { lease, type Need, release } from "./pool.ts";
import { pythonOptions } from "./python.options.ts";
import { isLasting, type Located } from "./source.ts";

export interface Request {
  readonly method: "load" | "call" | "state" | "render";
  readonly source: Located;
  readonly params?: readonly Data[];
}

/** An interpreter that waits for an answer of ours, and can take a request meanwhile. */
interface Waiting {
  readonly interpreter: Interpreter;
  readonly need: Need;
  isOpen: boolean;
  inner?: Promise<unknown>;
}

const waiting = new AsyncLocalStorage<Waiting>();

let jobs = 0;
const jobKey = perJob(() => String(++jobs));

function needOf(context: WritingContext, source: Located): Need {
  const program = pythonOptions.read(context.config).python_interpreter;
  if (isLasting(source)) return { program, owner: source.file, job: source.version };
  const outer = waiting.getStore();
  return { program, owner: outer?.isOpen ? outer.need.owner : undefined, job: jobKey(context) };
}

function limitOf(context: WritingContext, { method, source }: Request): [option: string, seconds: number] {
  const isBrief = method === "load" || method === "render" || ["grains", "pillar", "beacons"].includes(source.kind);
  const option = isBrief ? "python_load_timeout" : "python_timeout";
  return [option, pythonOptions.read(context.config)[option]];
}

function failure([, ...told]: Value[], context: WritingContext, { file }: Located): UserError {
  const [kind, message, inner, line, trace] = told as [string, string, string | null, number | null, string];
  const place = { file: inner ?? file, line: line ?? undefined };
  if (kind === "unexpected") return new UserError(`${message}\n${trace}`.trim(), place);
  if (trace) context.log.debug(trace);
  return new (kind === "arguments" ? ArgumentError : UserError)(message, place);
}

const kindOf = (error: unknown): string =>
  error instanceof UnknownFunctionError ? "unknown" : error instanceof ArgumentError ? "arguments" : "failed";

async function answer(interpreter: Interpreter, need: Need, asked: Value[], context: WritingContext): Promise<void> {
  const [, method, params] = asked as [string, keyof typeof CALLBACKS, Value[]];
  const callback = CALLBACKS[method] as (context: WritingContext, ...params: Value[]) => Data | Promise<Data>;
  const here: Waiting = { interpreter, need, isOpen: true };
  try {
    const value = await waiting
      .run(here, async () => callback(context, ...params))
      .finally(() => {
        here.isOpen = false;
        return here.inner;
      });
    interpreter.send(["answer", toValue(value)]);
  } catch (error) {
    interpreter.send(["error", kindOf(error), messageOf(error)]);
  }
}

/** What a module's own commands and files inherit. One call's changes to them do not reach the next. */
const surroundings = (): Data => ({ umask: process.umask(), folder: process.cwd(), environment: { ...process.env } });

async function converse(
  interpreter: Interpreter,
  need: Need,
  context: WritingContext,
  request: Request,
): Promise<Value> {
  const { method, source, params = [] } = request;
  const [option, seconds] = limitOf(context, request);
  const expire = (): void => interpreter.stop(`was ended after ${seconds} s, the limit that ${option} sets`);
  const cancel = (): void => interpreter.stop("was ended with its job");
  const timer = seconds > 0 ? setTimeout(expire, Math.min(seconds * 1000, 2 ** 31 - 1)) : undefined;
  context.job.signal.addEventListener("abort", cancel);
  interpreter.log = context.log;
  try {
    const places = [source.file, ...source.path];
    interpreter.send(["ask", method, toValue([need.job, surroundings(), places, [{ ...source }, ...params]])]);
    for (;;) {
      const message = await interpreter.receive();
      if (message[0] === "answer") return message[1] ?? null;
      if (message[0] === "error") throw failure(message, context, source);
      await answer(interpreter, need, message, context);
    }
  } catch (error) {
    throw error instanceof EndedError ? new UserError(error.reason, { file: source.file }) : error;
  } finally {
    clearTimeout(timer);
    context.job.signal.removeEventListener("abort", cancel);
  }
}

/** A request that comes of a callback goes to the interpreter that called back, unless another has got there first. */
export async function askPython(context: WritingContext, request: Request): Promise<Value> {
  context.job.signal.throwIfAborted();
  const [need, outer] = [needOf(context, request.source), waiting.getStore()];
  if (outer?.isOpen && !outer.inner && outer.need.owner === need.owner) {
    const done = converse(outer.interpreter, need, context, request);
    const free = (): void => {
      outer.inner = undefined;
    };
    outer.inner = done.then(free, free);
    return done;
  }
  const interpreter = lease(need, context.log);
  return converse(interpreter, need, context, request).finally(() => release(interpreter, need));
}
