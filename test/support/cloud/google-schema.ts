// Finds a request's method in Google's published discovery documents, and lists all in which it departs from them.
import fs from "node:fs";
import { expandGlob } from "../../../shared/host/glob.ts";
import { toolFolder } from "./tools.ts";

const methodsOf = (node) => [
  ...Object.values(node.methods ?? {}),
  ...Object.values(node.resources ?? {}).flatMap(methodsOf),
];

function faultsOf(value, schema, schemas, at: string): string[] {
  if (schema.$ref) return faultsOf(value, schemas[schema.$ref], schemas, at);
  const type = Array.isArray(value) ? "array" : typeof value;
  if (type !== schema.type.replace("integer", "number")) return [`${at} is no ${schema.type}`];
  if (type === "array") return value.flatMap((item) => faultsOf(item, schema.items, schemas, `${at}[]`));
  if (type !== "object") return wordFaults(String(value), schema, at);
  return Object.entries(value).flatMap(([key, inner]) => {
    const field = schema.properties?.[key] ?? schema.additionalProperties;
    if (!field || /^\[Output Only\]/i.test(field.description ?? "")) return [`${at}.${key} cannot be written`];
    return faultsOf(inner, field, schemas, `${at}.${key}`);
  });
}

function wordFaults(word: string, { enum: allowed, pattern, format }, at: string): string[] {
  const shape = pattern ?? (/int/.test(format) ? "-?\\d+" : "[^]*");
  return (allowed?.includes(word) ?? new RegExp(`^(?:${shape})$`).test(word)) ? [] : [`${at} cannot be '${word}'`];
}

export function loadSchemas() {
  const routes = ["compute", "dns"].flatMap((api) => {
    const places = ["", "lib/*/site-packages/", "site-packages/"];
    const name = `googleapiclient/discovery_cache/documents/${api}.v1.json`;
    const [file] = places.flatMap((place) => expandGlob(`${toolFolder("google-schemas")}/${place}${name}`));
    const document = JSON.parse(fs.readFileSync(file, "utf8"));
    return methodsOf(document).map((method) => {
      const path = `/${document.servicePath}${method.path}`.replace(/\{\+?(\w+)\}/g, "(?<$1>[^/]+)");
      return { method, schemas: document.schemas, path: new RegExp(`^${path}$`) };
    });
  });

  return (verb: string, url: URL, body: unknown) => {
    const route = routes.find(({ method, path }) => method.httpMethod === verb && path.test(url.pathname));
    if (!route) return { id: "", params: {}, faults: [`There is no method ${verb} ${url.pathname}`] };
    const { id, parameters, request } = route.method;
    const params = { ...route.path.exec(url.pathname)?.groups, ...Object.fromEntries(url.searchParams) };
    const faults = Object.entries(params).flatMap(([name, word]) =>
      parameters[name] ? wordFaults(word, parameters[name], name) : [`${name} is no parameter`],
    );
    for (const name of Object.keys(parameters)) {
      if ((parameters[name].required || name === "requestId") && !params[name]) faults.push(`${name} is missing`);
    }
    if (request) faults.push(...faultsOf(body, request, route.schemas, "body"));
    else if (body) faults.push("it takes no body");
    return { id, params, faults: faults.map((fault) => `${id}: ${fault}`) };
  };
}
