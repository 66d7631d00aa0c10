import type { ComponentChildren, JSX } from "preact";
import type { City } from "../lib/api";
import { toMajor } from "../lib/format";

export interface Filled {
  text(name: string): string;
  all(name: string): string[];
}

export function onSubmit(handle: (form: Filled) => void) {
  return (event: JSX.TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    handle({ text: (name) => String(data.get(name) ?? "").trim(), all: (name) => data.getAll(name).map(String) });
  };
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

/** In major units. The browser reads the number as its user's language writes it. */
export function MoneyInput({ city, minor, ...rest }: { city: City; minor?: number } & JSX.InputHTMLAttributes<HTMLInputElement>) {
  return <input type="number" inputMode="decimal" min={0} step={toMajor(city, 1)} defaultValue={minor === undefined ? "" : toMajor(city, minor).toFixed(city.currencyDigits)} {...rest} />;
}

export function Switch({ on, label, busy, change }: { on: boolean; label: ComponentChildren; busy?: boolean; change(on: boolean): void }) {
  return (
    <button type="button" class="switch" role="switch" aria-checked={on} aria-busy={busy} onClick={() => busy || change(!on)}>
      {label}
    </button>
  );
}

/** Stays in the tab order while it is busy, which a disabled button would not. */
export function Action({ busy, act, ...rest }: { busy: boolean; act?(): void } & JSX.ButtonHTMLAttributes<HTMLButtonElement>) {
  return <button aria-busy={busy} onClick={(event) => (busy ? event.preventDefault() : act?.())} {...rest} />;
}
