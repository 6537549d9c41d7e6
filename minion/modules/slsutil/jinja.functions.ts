// What a template would import, for trying out `map.jinja` files from the command line.
import { UserError } from "../../../shared/errors.ts";
import { text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { defineFunction, type FunctionDefinition } from "../../../shared/functions/function.ts";
import { renderSls } from "../../../shared/render/pipeline.ts";
import { toDict, type Value } from "../../../shared/values/value.ts";

const path = text("The file, relative to the roots.");

async function imported(context: Context, file: string, statement: string): Promise<Value> {
  const source = `{% ${statement} %}{{ imported | tojson }}`;
  const variables = toDict({ imported_path: file.replace(/^salt:\/\//, "") });
  return (await renderSls(context, { source, path: "<import>", variables, renderer: "jinja|json" })).data;
}

const importer = (format: string): FunctionDefinition =>
  defineFunction({
    summary: `Give what \`import_${format}\` makes of a file.`,
    args: { path },
    run: (args, context) => imported(context, args.path, `import_${format} imported_path as imported`),
  });

export const import_yaml = importer("yaml");
export const import_json = importer("json");

export const load_map = defineFunction({
  summary: "Give a variable that a template such as `map.jinja` sets.",
  args: { path, value: text("The variable's name.") },
  run(args, context) {
    if (!/^[A-Za-z_]\w*$/.test(args.value)) throw new UserError(`'${args.value}' is not the name of a variable.`);
    return imported(context, args.path, `from imported_path import ${args.value} as imported with context`);
  },
});
