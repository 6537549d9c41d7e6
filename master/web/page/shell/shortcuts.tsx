import { Fragment } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { may } from "../data/client.ts";
import { Dialog } from "../parts/dialog.tsx";
import { go, link } from "./address.ts";
import { allowedSections } from "./sections.tsx";

function moveFocus(by: 1 | -1): void {
  const stops = [...document.querySelectorAll<HTMLElement>("main [data-stop]")];
  const at = stops.findIndex((stop) => stop.matches(":focus"));
  (at < 0 ? stops.find((stop) => stop.getBoundingClientRect().top > 0) : stops[at + by])?.focus();
}

const element = (selector: string): HTMLElement | null => document.querySelector(selector);

interface Shortcut {
  /** Pressed one after another. */
  readonly keys: string;
  readonly does: string;
  run(): void;
}

function shortcuts(help: () => void): Shortcut[] {
  return [
    ...allowedSections().map(({ name, key }) => ({
      keys: `g ${key}`,
      does: `Go to ${name}`,
      run: () => go(link([name])),
    })),
    ...(may("startRuns") ? [{ keys: "n", does: "New run", run: () => go(link(["runs", "new"])) }] : []),
    { keys: "/", does: "Filter", run: () => element("main input[type=search]")?.focus() },
    { keys: "j", does: "Next row", run: () => moveFocus(1) },
    { keys: "k", does: "Previous row", run: () => moveFocus(-1) },
    { keys: "u", does: "Up to the list", run: () => element("main .back")?.click() },
    { keys: "?", does: "Show these shortcuts", run: help },
  ];
}

export function useShortcuts(help: () => void): void {
  useLayoutEffect(() => {
    let previous = "";
    function pressed(event: KeyboardEvent): void {
      if (event.ctrlKey || event.metaKey || event.altKey || element("dialog[open]")) return;
      if (event.target instanceof HTMLElement && event.target.matches("input, textarea, select")) {
        if (event.key === "Escape") event.target.blur();
        return;
      }
      const typed = previous === "g" ? `g ${event.key}` : event.key;
      previous = typed;
      const shortcut = shortcuts(help).find(({ keys }) => keys === typed);
      if (!shortcut) return;
      event.preventDefault();
      shortcut.run();
    }
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  }, []);
}

export function ShortcutsDialog({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl class="shortcuts">
        {shortcuts(onClose).map(({ keys, does }) => (
          <Fragment key={keys}>
            <dt class="inline">
              {keys.split(" ").map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{does}</dd>
          </Fragment>
        ))}
      </dl>
      <div class="buttons">
        <button type="button" class="button" onClick={onClose}>
          Close
        </button>
      </div>
    </Dialog>
  );
}
