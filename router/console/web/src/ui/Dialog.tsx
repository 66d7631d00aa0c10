import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Api } from "../lib/api";
import { useWrite } from "../lib/queries";
import { Action, onSubmit, type Filled } from "./Form";
import { Trouble } from "./States";

interface Props {
  title: string;
  confirm: string;
  dismiss?: string;
  danger?: boolean;
  disabled?: boolean;
  close(): void;
  children: ComponentChildren;
}

/** A modal form. The browser keeps the focus in it, and closes it on Escape. */
export function Dialog({
  title,
  confirm,
  dismiss = "Close",
  danger,
  disabled,
  busy = false,
  close,
  submit,
  children,
}: Props & { busy?: boolean; submit(form: Filled): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const shown = dialog.current!;
    shown.showModal();
    return () => shown.close(); // which gives the focus back
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={close}>
      <form class="stack" onSubmit={onSubmit(submit)}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <div class="row end">
          <button type="button" onClick={close}>
            {dismiss}
          </button>
          <Action class={danger ? "danger" : "primary"} busy={busy} disabled={disabled}>
            {confirm}
          </Action>
        </div>
      </form>
    </dialog>
  );
}

/** A dialog that makes one write, and stays open if that is refused. */
export function WriteDialog({
  write,
  purpose,
  children,
  ...props
}: Props & { purpose?: string; write(api: Api, form: Filled, key: string): Promise<unknown> }) {
  const writing = useWrite(write, purpose);
  return (
    <Dialog {...props} busy={writing.isPending} submit={(form) => writing.mutate(form, { onSuccess: props.close })}>
      {children}
      <Trouble error={writing.error} />
    </Dialog>
  );
}

/** A button with the dialog that it opens. */
export function Opens({
  label,
  class: look,
  children,
}: {
  label: ComponentChildren;
  class?: string;
  children(close: () => void): ComponentChildren;
}) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" class={look} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {label}
      </button>
      {open && children(() => setOpen(false))}
    </>
  );
}
