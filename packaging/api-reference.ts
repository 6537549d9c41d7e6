// The reference's page of the routes under /api/v1, from the same schemas as the OpenAPI description.
import type { JsonSchema } from "@valibot/to-json-schema";
import { namedSchemas, schemaOf } from "../master/api/v1/openapi.ts";
import { BASE, ROUTES, type Route } from "../master/api/v1/shapes/routes.ts";

type Table = (head: string[], rows: string[][]) => string;

const asSchema = (schema: unknown): JsonSchema => (typeof schema === "object" && schema ? schema : {});

function typeOf({ $ref, enum: words, type, items }: JsonSchema): string {
  const name = $ref?.split("/").at(-1);
  if (name) return `[${name}](#${name.toLowerCase()})`;
  if (words) return words.map((word) => `\`${word}\``).join(", ");
  return type === "array" ? `list of ${typeOf(asSchema(items))}` : String(type ?? "any");
}

/** The fields of an object that has no name of its own follow it, with dots. */
function rowsOf({ properties = {}, required = [] }: JsonSchema, prefix = ""): string[][] {
  return Object.entries(properties).flatMap(([name, value]) => {
    const field = asSchema(value);
    const fallback = field.default === undefined ? "" : ` Default: \`${field.default}\`.`;
    const row = [
      `\`${prefix}${name}${required.includes(name) ? "" : "?"}\``,
      typeOf(field),
      `${field.description ?? ""}${fallback}`.trim(),
    ];
    return [row, ...rowsOf(asSchema(field.items ?? field), `${prefix}${name}${field.items ? "[]" : ""}.`)];
  });
}

export function apiPage(table: Table): string[] {
  const fields = (noun: string, schema: JsonSchema): string =>
    schema.properties ? table([noun, "Type", "Meaning"], rowsOf(schema)) : `${noun}: ${typeOf(schema)}.`;
  const routes = Object.values<Route>(ROUTES).flatMap(
    ({ method, path, summary, open, query, headers = {}, body, answer, stream }) => [
      `## ${method} ${path}`,
      `${summary}${open ? " It needs no sign-in." : ""}`,
      query ? fields("Query", schemaOf(query)) : "",
      table(["Header", "Meaning"], Object.entries(headers)),
      body ? fields("Body", schemaOf(body)) : "",
      fields(stream ? "Each message" : "Answer", schemaOf(answer)),
    ],
  );
  const shapes = Object.entries(namedSchemas())
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([name, schema]) => [
      `### ${name}`,
      fields(schema.properties ? "Field" : "One of", schema) || "An empty object.",
    ]);
  const lead = `Paths are below \`${BASE}\`, and a field with \`?\` may be absent. [The guide](../runs-api.md) has examples.`;
  return ["# The routes under /api/v1", lead, ...routes, "## Shapes", ...shapes];
}
