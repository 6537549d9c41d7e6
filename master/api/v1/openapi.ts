// The OpenAPI 3.1 description of the routes.
import { type JsonSchema, toJsonSchema, toJsonSchemaDefs } from "@valibot/to-json-schema";
import type * as v from "valibot";
import { version } from "../../../package.json";
import * as common from "./shapes/common.ts";
import * as fleet from "./shapes/fleet.ts";
import * as jobs from "./shapes/jobs.ts";
import * as plan from "./shapes/plan.ts";
import { BASE, ROUTES, type Route } from "./shapes/routes.ts";
import * as runs from "./shapes/runs.ts";
import * as session from "./shapes/session.ts";

/** The shapes whose names begin with a capital are described once, and referred to. */
const NAMED = Object.fromEntries(
  Object.entries({ ...common, ...session, ...runs, ...plan, ...fleet, ...jobs }).filter(([name]) =>
    /^[A-Z]/.test(name),
  ),
) as Record<string, v.GenericSchema>;

const CONVERSION = {
  target: "draft-2020-12",
  overrideRef: ({ referenceId }: { referenceId: string }) => `#/components/schemas/${referenceId}`,
} as const;

export const namedSchemas = (): Record<string, JsonSchema> => toJsonSchemaDefs(NAMED, CONVERSION);

export function schemaOf(shape: v.GenericSchema): JsonSchema {
  const { $schema: _dialect, $defs: _named, ...schema } = toJsonSchema(shape, { ...CONVERSION, definitions: NAMED });
  return schema;
}

const content = (shape: v.GenericSchema, type = "application/json") => ({ [type]: { schema: schemaOf(shape) } });

function parametersOf({ path, query, headers = {} }: Route): object[] {
  const { properties = {}, required = [] } = query ? schemaOf(query) : {};
  const text = { type: "string" };
  return [
    ...(path.includes("{id}") ? [{ name: "id", in: "path", required: true, schema: text }] : []),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: "query",
      required: required.includes(name),
      schema,
    })),
    ...Object.entries(headers).map(([name, description]) => ({ name, in: "header", description, schema: text })),
  ];
}

const STREAM = "Server-sent events. The data of each `message` is this, as JSON. If no more can come, `end` follows.";

const operationOf = (operationId: string, route: Route): object => ({
  operationId,
  summary: route.summary,
  ...(route.open && { security: [] }),
  parameters: parametersOf(route),
  ...(route.body && { requestBody: { required: true, content: content(route.body) } }),
  responses: {
    200: route.stream
      ? { description: STREAM, content: content(route.answer, "text/event-stream") }
      : { description: "The answer.", content: content(route.answer) },
    default: { $ref: "#/components/responses/Problem" },
  },
});

export function openApi(prefix = ""): Record<string, unknown> {
  const paths: Record<string, object> = {};
  for (const [name, route] of Object.entries<Route>(ROUTES)) {
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operationOf(name, route) };
  }
  const securitySchemes = {
    bearer: { type: "http", scheme: "bearer", description: "An API token, or a session's." },
    token: { type: "apiKey", in: "header", name: "X-Auth-Token" },
    cookie: {
      type: "apiKey",
      in: "cookie",
      name: "session_id",
      description: "All but a GET needs `X-CSRF-Token` too.",
    },
  };
  return {
    openapi: "3.1.0",
    info: { title: "Saltern", version },
    servers: [{ url: prefix + BASE }],
    security: Object.keys(securitySchemes).map((name) => ({ [name]: [] })),
    paths,
    components: {
      schemas: namedSchemas(),
      responses: { Problem: { description: "A refusal or a failure.", content: content(common.Problem) } },
      securitySchemes,
    },
  };
}
