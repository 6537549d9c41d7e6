import { isFolder } from "../paths.ts";

/** The command that patches a file or a folder. It asks nothing, and never takes a patch back unless told to. */
export function patchCommand(target: string, options: readonly string[]): string[] {
  const has = (option: RegExp): boolean => options.some((one) => option.test(one));
  const rejects = has(/^(-r|--reject-file)/) ? [] : ["--reject-file=-"];
  const where = isFolder(target) ? ["-d", target, ...(has(/^(-p|--strip)/) ? [] : ["--strip=0"])] : ["--", target];
  return ["patch", "--forward", "--batch", ...options, ...rejects, ...where];
}
