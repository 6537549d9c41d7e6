// Completion of commands and flags for bash and zsh, from the command tables. Other words complete as files.
import type { Command, Program } from "../../shared/cli/command.ts";
import { COMMON_FLAGS, namesOf } from "../../shared/cli/flags.ts";
import { shellQuote } from "../../shared/values/shell-words.ts";
import { shownFlags } from "./manual.ts";

/** What may follow some leading words: the next word of a command's name, or the flags of a whole one. */
export interface Menu {
  readonly after: string;
  readonly isFlags: boolean;
  /** Each with its description. */
  readonly choices: ReadonlyMap<string, string>;
}

export function flagMenu(after: string, { flags }: Command): Menu {
  const all = shownFlags({ ...COMMON_FLAGS, ...flags });
  const rows = all.flatMap((flag) => namesOf(flag).map((name) => [name, flag.doc] as const));
  return { after, isFlags: true, choices: new Map([...rows, ["--help", "Show the help"]]) };
}

export function programMenus({ commands, families = {} }: Program): Menu[] {
  const next = new Map<string, Map<string, string>>();
  const offer = (after: string, word: string, doc: string): unknown =>
    next.set(after, (next.get(after) ?? new Map()).set(word, doc));
  const flags: Menu[] = [];
  for (const command of commands) {
    if (!command.name) continue;
    const [first = "", second] = command.name.split(" ");
    offer("", first, second ? (families[first] ?? "") : command.summary);
    if (second) offer(first, second, command.summary);
    flags.push(flagMenu(command.name, command));
  }
  // The first pattern that fits wins, so `keys list` stands before a plain `keys`.
  const words = [...next].map(([after, choices]) => ({ after, isFlags: false, choices }));
  return [...words, ...flags.sort((a, b) => b.after.length - a.after.length)];
}

/** The part that both shells read alike: from the words so far, in "$@", to `choices`. */
function choose(menus: readonly Menu[], spell: (word: string, doc: string) => string): string {
  const cases = menus.map(({ after, isFlags, choices }) => {
    const list = `choices=(${[...choices].map(([word, doc]) => shellQuote(spell(word, doc))).join(" ")})`;
    if (!isFlags) return `    "${after} ") ${list} ;;`;
    return `    ${after && `"${after} "`}*) [[ $current == -* ]] && ${list} ;;`;
  });
  return `  while [[ $# -ge 2 && ($1 == -[cl] || $1 == --config-dir || $1 == --log-level) ]]; do shift 2; done
  [[ $# -eq 1 && $1 == -[cl] ]] || case "$* " in
${cases.join("\n")}
  esac`;
}

export const bashCompletion = (
  name: string,
  menus: readonly Menu[],
): string => `_saltern_${name.replaceAll("-", "_")}() {
  local current=\${COMP_WORDS[COMP_CWORD]} choices=()
  set -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}"
${choose(menus, (word) => word)}
  mapfile -t COMPREPLY < <(compgen -W "\${choices[*]}" -- "$current")
}
complete -o default -F _saltern_${name.replaceAll("-", "_")} ${name}
`;

export const zshCompletion = (name: string, menus: readonly Menu[]): string => `#compdef ${name}
  local current=\${words[CURRENT]}
  local -a choices
  set -- "\${(@)words[2,CURRENT-1]}"
${choose(menus, (word, doc) => `${word}:${doc}`)}
  if (($#choices)); then _describe ${name} choices; else _files; fi
`;
