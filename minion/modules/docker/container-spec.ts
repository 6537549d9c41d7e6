// What to ask the engine for, and whether a container is already that. Nothing is created to find out.
import { maskNamed } from "../../../shared/functions/secrets.ts";
import { type Dict, type Plain, toDict } from "../../../shared/values/value.ts";
import { CONFIG, HOST_CONFIG } from "./container-arguments.ts";
import type { Container } from "./containers.ts";
import { differences, isEmpty, withoutUndefined } from "./difference.ts";
import type { Fields } from "./engine.ts";
import { checkAddresses, keysOf, type PortBindings } from "./kinds.ts";

export interface Spec {
  readonly Config: Fields;
  readonly HostConfig: Fields;
}

/**
 * Lists the given arguments whose value the engine would otherwise choose. Without it, one that was taken out of the
 * state could not be told from the engine's choice.
 */
const GIVEN_LABEL = "saltern.given";
const ENGINE_CHOSEN = [
  ...Object.entries({ ...CONFIG, ...HOST_CONFIG }).flatMap(([name, field]) => (field[2] ? name : [])),
  "log_driver",
  "log_opt",
];

const mapping = (value: Plain | undefined): Record<string, Plain> => (value ?? {}) as Record<string, Plain>;
const texts = (value: Plain | undefined): string[] => (value ?? []) as string[];

export function specOf(bound: object): Spec {
  const args = bound as Fields;
  const section = (table: typeof CONFIG): Fields =>
    withoutUndefined(Object.fromEntries(Object.entries(table).map(([name, [field]]) => [field, args[name]])));
  const [config, host] = [section(CONFIG), section(HOST_CONFIG)];
  const bindings = mapping(host.PortBindings) as PortBindings;
  if (args.validate_ip_addrs)
    checkAddresses([
      ...texts(host.Dns),
      ...Object.values(bindings)
        .flat()
        .map((one) => one.HostIp),
    ]);
  const given = [
    ...ENGINE_CHOSEN.filter((name) => args[name] !== undefined),
    ...Object.keys(mapping(args.log_opt)).map((key) => `log_opt.${key}`),
    ...((args.ulimits ?? []) as Plain[]).map((limit) => `ulimits.${mapping(limit).Name}`),
  ].join();
  if (args.log_driver || args.log_opt) host.LogConfig = { Type: args.log_driver ?? "", Config: args.log_opt ?? {} };
  const derived = {
    ExposedPorts: { ...mapping(config.ExposedPorts), ...keysOf(bindings) },
    Labels: { ...mapping(config.Labels), ...(given ? { [GIVEN_LABEL]: given } : {}) },
    AttachStdout: !args.detach,
    AttachStderr: !args.detach,
  };
  return { Config: { ...config, ...derived }, HostConfig: host };
}

/** The fields to compare: every one that is given, and those that are known when they are not. */
function known(table: typeof CONFIG, given: Fields, defaults: Fields = {}): Fields {
  const fields = Object.values(table).filter(([field, , chosenBy]) => !chosenBy || field in given);
  return Object.fromEntries(fields.map(([field]) => [field, given[field] ?? defaults[field]]));
}

function expectedConfig(given: Fields, image: Fields, found: Container): Fields {
  const both = (field: string): Record<string, Plain> => ({ ...mapping(image[field]), ...mapping(given[field]) });
  const variables = [...texts(image.Env), ...texts(given.Env)].map((entry) => [entry.split("=")[0], entry] as const);
  // Salt also declares a volume at each bind's target, where it has no effect.
  const bound = texts(found.HostConfig.Binds).map((bind) => bind.split(":")[1]);
  const shadowed = Object.entries(mapping(found.Config.Volumes)).filter(([path]) => bound.includes(path));
  const { [GIVEN_LABEL]: record, ...labels } = both("Labels");
  const recorded = mapping(found.Config.Labels)[GIVEN_LABEL];
  const wasDropped = String(recorded ?? "")
    .split(",")
    .some((name) => name && !String(record).split(",").includes(name));
  return {
    ...known(CONFIG, given, image),
    // An entrypoint of one's own drops the image's command.
    Cmd: texts(given.Cmd).length ? given.Cmd : texts(given.Entrypoint).length ? null : image.Cmd,
    Env: [...new Map(variables).values()],
    Labels: withoutUndefined({ ...labels, [GIVEN_LABEL]: wasDropped ? record : recorded }) as Plain,
    ...(given.Healthcheck ? { Healthcheck: both("Healthcheck") } : {}),
    ExposedPorts: both("ExposedPorts"),
    Volumes: { ...both("Volumes"), ...Object.fromEntries(shadowed) },
  };
}

/** The engine adds its own defaults to some fields. Those are taken as they are found. */
function expectedHostConfig(given: Fields, found: Fields): Fields {
  const expected = known(HOST_CONFIG, given);
  const restarts = (policy: Plain | undefined): boolean => (mapping(policy).Name || "no") !== "no";
  if (!restarts(given.RestartPolicy) && !restarts(found.RestartPolicy)) delete expected.RestartPolicy;
  if (given.SecurityOpt)
    expected.SecurityOpt = [
      ...texts(given.SecurityOpt),
      ...texts(found.SecurityOpt).filter((one) => one === "label=disable"),
    ];
  if (given.Ulimits) {
    const limits = [found.Ulimits ?? [], given.Ulimits].flat() as Record<string, Plain>[];
    expected.Ulimits = [...new Map(limits.map((limit) => [limit.Name, limit])).values()];
  }
  if (given.LogConfig) {
    const [asked, has] = [mapping(given.LogConfig), mapping(found.LogConfig)];
    expected.LogConfig = {
      Type: asked.Type || (has.Type ?? ""),
      Config: { ...mapping(has.Config), ...mapping(asked.Config) },
    };
  }
  return expected;
}

/** By section and field, with the values of secret-looking variables masked. */
export function specChanges(spec: Spec, image: Fields, found: Container): Dict {
  const sections = {
    Config: differences(found.Config, expectedConfig(spec.Config, image, found)),
    HostConfig: differences(found.HostConfig, expectedHostConfig(spec.HostConfig, found.HostConfig)),
  };
  return maskNamed(toDict(Object.fromEntries(Object.entries(sections).filter(([, fields]) => !isEmpty(fields)))));
}
