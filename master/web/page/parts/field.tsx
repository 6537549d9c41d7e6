import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface Props {
  readonly label: string;
  readonly hint?: ComponentChildren;
  /** Makes the control, which takes these attributes. */
  children(attributes: { id: string; class: string; "aria-describedby"?: string }): ComponentChildren;
}

export function Field({ label, hint, children }: Props) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, class: "input", "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} class="muted">
          {hint}
        </p>
      )}
    </div>
  );
}

/** Keeps the browser from sending a form, and gives a reader of its fields by name. */
export function submitted(event: SubmitEvent & { currentTarget: HTMLFormElement }): (name: string) => string {
  event.preventDefault();
  const fields = new FormData(event.currentTarget, event.submitter);
  return (name) => String(fields.get(name) ?? "");
}
