import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../data/action.ts";
import { Refusal } from "./states.tsx";

interface DialogProps {
  readonly title: string;
  readonly children: ComponentChildren;
  onClose(): void;
}

/** It is open while it is rendered. The browser keeps the focus inside, and gives it back afterwards. */
export function Dialog({ title, children, onClose }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} class="dialog" aria-label={title} onCancel={onClose}>
      <div class="stack">
        <h2>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

interface ConfirmProps extends DialogProps {
  readonly verb: string;
  readonly danger?: boolean;
  work(): Promise<unknown>;
}

/** Asks before `work`, and stays open to say why if that fails. */
export function Confirm({ title, verb, danger, children, work, onClose }: ConfirmProps) {
  const action = useAction();
  return (
    <Dialog title={title} onClose={onClose}>
      {children}
      <Refusal failure={action.failure} />
      <div class="buttons">
        <button type="button" class="button" onClick={onClose}>
          Go back
        </button>
        <button
          type="button"
          class={`button ${danger ? "danger" : "primary"}`}
          aria-disabled={action.busy}
          onClick={() => action.run(() => work().then(onClose))}
        >
          {verb}
        </button>
      </div>
    </Dialog>
  );
}
