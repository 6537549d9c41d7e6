import { type Apply, change, defineState, unchanged } from "../../../shared/functions/state.ts";
import { awaiting, withoutTool } from "../../../shared/functions/tool.ts";
import { absolutePath, statOf } from "../file/paths.ts";
import { formatArguments, makeFileSystem, probe, protect } from "./devices.ts";

export const formatted = defineState({
  summary: "Keep a file system on a device.",
  notes: "A device that holds anything else is formatted only with `force`. Tested on image files.",
  args: { name: absolutePath("The device, or an image file."), ...formatArguments },
  async plan({ name, ...format }, context) {
    if (!statOf(name)) return awaiting(`${name} does not exist`);
    const tags = await probe(context, name);
    const old = tags.get("TYPE") ?? "";
    const wanted = ["fat", "msdos"].includes(format.fs_type) ? "vfat" : format.fs_type;
    if (old === wanted) return unchanged(`${name} already holds ${old}`);
    protect(name, tags, format);
    const apply: Apply = async (writing) => {
      await makeFileSystem(writing, name, format);
      const made = (await probe(writing, name)).get("TYPE") ?? "";
      const comment = made === wanted ? `${name} was formatted as ${made}` : `mkfs left no ${wanted} on ${name}`;
      return { result: made === wanted, changes: { new: made, old }, comment };
    };
    return withoutTool(`mkfs.${format.fs_type}`) ?? change({}, apply, `${name} would be formatted as ${wanted}`);
  },
});
