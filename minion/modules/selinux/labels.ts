// The policy's labels for files and ports, and giving files theirs.
import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, oneOf, optional, text } from "../../../shared/functions/args.ts";
import type { Context } from "../../../shared/functions/context.ts";
import { linesOf, operand, toolOutput, wordsOf } from "../../../shared/functions/tool.ts";

export const FILE_TYPES = {
  a: "all files",
  f: "regular file",
  d: "directory",
  c: "character device",
  b: "block device",
  s: "socket",
  l: "symbolic link",
  p: "named pipe",
};

export const filetype = oneOf(Object.keys(FILE_TYPES) as (keyof typeof FILE_TYPES)[], "The kind of file; `a` is all.");
export const sel_type = operand("The SELinux type.");

export const fileArguments = {
  name: operand("A regular expression of paths, as the policy has it."),
  filetype: optional(filetype),
  sel_type: optional(sel_type),
  sel_user: optional(operand("The SELinux user.")),
  sel_level: optional(operand("The MLS range.")),
};

export type FileRule = Bound<typeof fileArguments>;
export type Label = Record<string, string | undefined>;

function parseLabel(label: string): Label {
  const [sel_user, sel_role, sel_type, ...level] = label.split(":");
  return { sel_user, sel_role, sel_type, sel_level: level.join(":") };
}

export const fits = (found: Label, { sel_type, sel_user, sel_level }: FileRule): boolean =>
  Object.entries({ sel_type, sel_user, sel_level }).every(
    ([key, value]) => value === undefined || found[key] === value,
  );

/** The policy's rules for an expression and a kind of file. Local ones come last. */
export async function fileRules(context: Context, { name, filetype }: FileRule): Promise<Label[]> {
  const listing = await toolOutput(context, ["semanage", "fcontext", "-l"]);
  const kinds = filetype ? FILE_TYPES[filetype] : Object.values(FILE_TYPES).join("|");
  const rest = new RegExp(`^ +(${kinds}) +(\\S+) *$`);
  return linesOf(listing).flatMap((line) => {
    const [, kind, label] = (line.startsWith(name) && rest.exec(line.slice(name.length))) || [];
    return label ? { filespec: name, filetype: kind, ...parseLabel(label) } : [];
  });
}

const options = (values: Record<string, string | undefined>): string[] =>
  Object.entries(values).flatMap(([option, value]) => (value === undefined ? [] : [`--${option}`, value]));

export type Action = "add" | "modify" | "delete";

export function fileCommand(action: Action, { name, filetype, sel_type, sel_user, sel_level }: FileRule): string[] {
  const label = action === "delete" ? [] : options({ type: sel_type, seuser: sel_user, range: sel_level });
  return [
    "semanage",
    "fcontext",
    `--${action}`,
    ...options({ ftype: filetype === "a" ? undefined : filetype }),
    ...label,
    name,
  ];
}

export const relabelArguments = {
  name: operand("The path."),
  recursive: optional(flag("And all that is below it."), false),
};

export const restorecon = ({ name, recursive }: Bound<typeof relabelArguments>, how: "-n" | "-F"): string[] => [
  "restorecon",
  how,
  "-v",
  ...(recursive ? ["-R"] : []),
  name,
];

/** For each path that restorecon names, the parts of its label that differ. */
export function relabelled(output: string): Map<string, { old: Label; new: Label }> {
  const lines = output.matchAll(
    /^(?:Would relabel|Relabeled|restorecon reset) (.*) (?:from|context) (\S+?)(?: to |->)(\S+)$/gm,
  );
  const beside = (one: Label, other: Label): Label =>
    Object.fromEntries(Object.entries(one).filter(([key, value]) => other[key] !== value));
  return new Map(
    [...lines].map(([, path = "", from = "", to = ""]) => {
      const [before, after] = [parseLabel(from), parseLabel(to)];
      return [path, { old: beside(before, after), new: beside(after, before) }];
    }),
  );
}

export const portArguments = {
  name: text("The port, as tcp/8080 or udp/1300-1310, unless `protocol` and `port` are given."),
  sel_type: optional(sel_type),
  protocol: optional(text("Such as tcp.")),
  port: optional(text("A port, or a range.")),
};

export const sel_range = optional(operand("The MLS range."));

export type PortRule = Partial<Bound<typeof portArguments>> & { readonly sel_range?: string };

function portOf({ name, protocol, port }: PortRule): { protocol: string; port: string } {
  for (const written of [name, `${protocol}/${port}`]) {
    const [, protocol, port] = /^(tcp|udp|sctp|dccp)\/(\d+(?:-\d+)?)$/.exec(written ?? "") ?? [];
    if (protocol && port) return { protocol, port };
  }
  throw new UserError(`'${name}' is not a port such as tcp/8080. Write it so, or give 'protocol' and 'port'.`);
}

export async function portRule(context: Context, rule: PortRule): Promise<Label | undefined> {
  const wanted = portOf(rule);
  for (const line of linesOf(await toolOutput(context, ["semanage", "port", "-l"]))) {
    const [sel_type, protocol, ...ports] = wordsOf(line.replaceAll(",", " "));
    const isIt =
      protocol === wanted.protocol && ports.includes(wanted.port) && (rule.sel_type ?? sel_type) === sel_type;
    if (isIt) return { sel_type, protocol, port: ports.join(", ") };
  }
  return undefined;
}

export function portCommand(action: Action, rule: PortRule): string[] {
  const { protocol, port } = portOf(rule);
  const label = action === "delete" ? [] : options({ type: rule.sel_type, range: rule.sel_range });
  return ["semanage", "port", `--${action}`, "--proto", protocol, ...label, port];
}
