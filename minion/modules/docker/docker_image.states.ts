import { UserError } from "../../../shared/errors.ts";
import { type Bound, flag, kind, listOf, optional, text, unsupported } from "../../../shared/functions/args.ts";
import { change, type Plan, type Report, unchanged } from "../../../shared/functions/state.ts";
import { str } from "../../../shared/values/repr.ts";
import { type Data, toPlain } from "../../../shared/values/value.ts";
import { build, load } from "./build.ts";
import { at, dockerState, type Engine, type Fields } from "./engine.ts";
import { findImage, pull } from "./images.ts";
import { merged } from "./kinds.ts";

const buildOptions = kind("a mapping with any of buildargs, cache and rm", (value) => {
  const given = merged(value);
  const isKnown = given && [...given.keys()].every((key) => ["buildargs", "cache", "rm"].includes(str(key)));
  if (!isKnown) return undefined;
  const buildargs = [...(merged(given.get("buildargs") ?? null) ?? [])].map(([key, one]) => [str(key), str(one)]);
  return { ...(toPlain(given) as Fields), buildargs: Object.fromEntries(buildargs) };
});

const args = {
  name: text("The image's repository, with its tag unless `tag` gives it."),
  tag: optional(text("Its tag. `build` and `load` need one.")),
  build: optional(text("A folder on this machine to build it from.")),
  load: optional(text("An archive to load it from: a salt://, http(s):// or local path.")),
  force: optional(flag("Pull, build or load it even if it is there."), false),
  insecure_registry: unsupported("list the registry under `insecure-registries` in the engine's daemon.json."),
  dockerfile: optional(text("The Dockerfile, inside `build`.")),
  sls: unsupported("build the image from a Dockerfile, with `build`."),
  kwargs: optional(buildOptions("Options of the build.")),
};

function wayOf(wish: Bound<typeof args>, engine: Engine, reference: string): [done: string, get: () => Promise<Data>] {
  const { name, tag, build: folder, load: archive } = wish;
  if (!folder && !archive) return ["pulled", () => pull(engine, reference)];
  if (!tag || (folder && archive)) throw new UserError("Give one of 'build' and 'load', and a 'tag' with it.");
  if (folder) return ["built", () => build(engine, { name, tag }, folder, wish.dockerfile, wish.kwargs)];
  return ["loaded", () => load(engine, { name, tag }, archive ?? "")];
}

async function planImage(wish: Bound<typeof args>, engine: Engine): Promise<Plan> {
  const reference = wish.tag ? `${wish.name}:${wish.tag}` : wish.name;
  const [done, get] = wayOf(wish, engine, reference);
  const old = await findImage(engine, reference);
  if (old && !wish.force) return unchanged(`Image ${reference} is there.`);
  const apply = async (): Promise<Report> => {
    const changes = await get();
    const isSame = old && old.Id === (await findImage(engine, reference))?.Id;
    return {
      changes: isSame ? {} : changes,
      comment: `Image ${reference} was ${done}${isSame ? ", and is the same" : ""}.`,
    };
  };
  return change({}, apply, `Image ${reference} would be ${done}.`);
}

export const present = dockerState({
  summary: "Pull, build or load an image. When a watched state changes, it is got again.",
  args,
  plan: planImage,
  onWatch: (wish, engine) => planImage({ ...wish, force: true }, engine),
});

export const absent = dockerState({
  summary: "Remove images.",
  args: {
    name: text("The image."),
    images: optional(listOf(text(), "Several, in place of `name`.")),
    force: optional(flag("Remove one that a stopped container uses too."), false),
  },
  async plan({ name, images = [name], force }, engine) {
    const found = await Promise.all(images.map((image) => findImage(engine, image)));
    const there = images.filter((_, i) => found[i]);
    if (!there.length) return unchanged(`Not there: ${images.join(", ")}.`);
    const apply = async (): Promise<Report> => {
      const [gone, errors]: [Fields[], string[]] = [[], []];
      for (const image of there) {
        await engine.ask<Fields[]>("DELETE", at`/images/${image}`, { query: { force } }).then(
          (items) => gone.push(...items),
          (error) => (error instanceof UserError ? errors.push(error.message) : Promise.reject(error)),
        );
      }
      const all = (key: string): Data => gone.map((item) => item[key]).filter(Boolean);
      const changes = gone.length ? { Layers: all("Deleted"), Tags: all("Untagged") } : {};
      return { result: !errors.length, changes, comment: errors.join("\n") || `Removed ${there.join(", ")}.` };
    };
    return change({}, apply, `Would remove ${there.join(", ")}.`);
  },
});
