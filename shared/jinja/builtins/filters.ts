// What may follow `|`.

import { Module } from "../frame.ts";
import { type Builtin, native, table, withRuntime } from "../native.ts";
import { Undefined } from "../objects.ts";
import { isTrue } from "../protocol.ts";
import { NUMBER_FILTERS } from "./numbers.ts";
import { SEQUENCE_FILTERS } from "./sequences.ts";
import { TEXT_FILTERS } from "./text.ts";
import { WEB_FILTERS } from "./web.ts";

const orDefault = native("value default_value? boolean?", (value, fallback = "", ifFalse = false) => {
  return value instanceof Undefined || (isTrue(ifFalse) && !isTrue(value)) ? fallback : value;
});

export const FILTERS = table<Builtin>({
  ...NUMBER_FILTERS,
  ...SEQUENCE_FILTERS,
  ...TEXT_FILTERS,
  ...WEB_FILTERS,
  default: orDefault,
  d: orDefault,
  load_yaml: withRuntime("value", (runtime, source) => runtime.parse("yaml", source)),
  load_json: withRuntime("value", (runtime, source) => runtime.parse("json", source)),
  load_text: native("value", (source) => (source instanceof Module ? source.data() : source)),
});
