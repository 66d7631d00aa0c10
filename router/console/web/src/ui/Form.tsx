import type { ComponentChildren, JSX } from "preact";
import type { City } from "../lib/api";
import { minorOf, money, typedOf } from "../lib/format";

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

interface MoneyProps {
  city: City;
  name: string;
  minor?: number;
  least?: number;
  most?: number;
  required?: boolean;
  change?(minor: number | undefined): void;
}

/** The field is a text field, since a number field drops a decimal comma and so multiplies by a hundred. */
export function MoneyInput({ city, minor, least = 0, most = Infinity, change, ...rest }: MoneyProps) {
  function check({ currentTarget: field }: JSX.TargetedEvent<HTMLInputElement>) {
    const amount = minorOf(city, field.value);
    if (amount === undefined) field.setCustomValidity(`Write an amount such as ${typedOf(city, 1250)}.`);
    else
      field.setCustomValidity(
        amount < least || amount > most ? `It must be from ${money(city, least)} to ${money(city, most)}.` : "",
      );
    change?.(amount);
  }
  return (
    <input
      inputMode="decimal"
      autocomplete="off"
      defaultValue={minor === undefined ? "" : typedOf(city, minor)}
      onInput={check}
      {...rest}
    />
  );
}

export function Switch({
  on,
  label,
  busy,
  change,
}: {
  on: boolean;
  label: ComponentChildren;
  busy?: boolean;
  change(on: boolean): void;
}) {
  return (
    <button
      type="button"
      class="switch"
      role="switch"
      aria-checked={on}
      aria-busy={busy}
      onClick={() => busy || change(!on)}
    >
      {label}
    </button>
  );
}

/** Stays in the tab order while it is busy, which a disabled button would not. A double click counts once. */
export function Action({
  busy,
  act,
  ...rest
}: { busy: boolean; act?(): void } & JSX.ButtonHTMLAttributes<HTMLButtonElement>) {
  return (
    <button
      aria-busy={busy}
      onClick={(event) => (busy || event.detail > 1 ? event.preventDefault() : act?.())}
      {...rest}
    />
  );
}
