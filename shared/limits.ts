// The limits of this process. They are set once, from its configuration, because what they guard (a parser, a pattern,
// a frame) is reached from everywhere and is given no context.
import { type Place, UserError } from "./errors.ts";

export const MIB = 1024 * 1024;

/** By the names of their options. Sizes are in MiB. */
export const DEFAULT_LIMITS = {
  max_message_size: 64,
  max_file_size: 256,
  max_command_output: 256,
  max_yaml_depth: 200,
  max_yaml_aliases: 1_000_000,
  max_template_steps: 20_000_000,
  max_template_seconds: 60,
  max_template_depth: 250,
  max_template_output: 128,
  max_template_values: 5_000_000,
  max_include_depth: 500,
  max_regex_seconds: 10,
  max_target_seconds: 2,
};

export type Limits = typeof DEFAULT_LIMITS;

export const limits: Readonly<Limits> = { ...DEFAULT_LIMITS };

export const maxFrameBytes = (): number => limits.max_message_size * MIB;

/** For a served file that is about to be held in memory whole. */
export function checkFileSize(name: string, bytes: number): void {
  if (bytes <= limits.max_file_size * MIB) return;
  throw new UserError(`salt://${name} is over ${limits.max_file_size} MiB, too large to read whole (max_file_size).`);
}

export function checkIncludeDepth(depth: number, place: Place): void {
  if (depth <= limits.max_include_depth) return;
  throw new UserError(`Includes are nested over ${limits.max_include_depth} deep (max_include_depth).`, place);
}
