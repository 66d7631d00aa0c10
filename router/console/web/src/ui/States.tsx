// What a page shows in place of its content: that it is loading, is empty, or has failed.
import type { ComponentChildren } from "preact";
import { codeOf, passes } from "../lib/api";
import { capitalised } from "../lib/format";

export function explain(error: Error): string {
  if (codeOf(error) === "outcome_unknown") return "Tiffin did not confirm this. It is safe to try again.";
  if (codeOf(error) === "key_reused") return "Your earlier try did go through, so nothing more was done.";
  if (codeOf(error) === "unavailable") return "This city cannot answer just now.";
  if (codeOf(error) === "rate_limited") return "That was too many requests at once.";
  if (error.message.startsWith("minimumRefund:"))
    return "The order has moved on, so it was not cancelled. The refund above is the new one.";
  if (passes(error)) return "Tiffin cannot be reached.";
  // A detail starts with the field that it is about, which means little to a reader.
  const cause = capitalised(error.message.replace(/^(id|path|city|Authorization|quoteId|items\S*): /, ""));
  return cause.endsWith(".") ? cause : `${cause}.`;
}

export function Trouble({ error, children }: { error: Error | null | undefined; children?: ComponentChildren }) {
  return error ? (
    <p class="notice bad" role="alert">
      {explain(error)} {children}
    </p>
  ) : null;
}

export function Reconnecting({ when }: { when: unknown }) {
  return when ? (
    <p class="notice warn reconnecting" role="status">
      <span class="spinner" /> Reconnecting. What you see may be out of date.
    </p>
  ) : null;
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}

interface Reading<Data> {
  data: Data | undefined;
  error: Error | null;
  failureReason: Error | null;
  refetch(): unknown;
}

/** Shows a read's data, and keeps showing it through an outage. */
export function Loaded<Data>({
  query,
  cutOff,
  children,
}: {
  query: Reading<Data>;
  cutOff?: boolean;
  children: (data: Data) => ComponentChildren;
}) {
  if (query.error) {
    return (
      <Trouble error={query.error}>
        <button class="link" onClick={() => query.refetch()}>
          Try again
        </button>
      </Trouble>
    );
  }
  if (query.data === undefined) {
    return (
      <div class="empty" role="status">
        <span class="spinner" />
        {query.failureReason ? `${explain(query.failureReason)} Trying again…` : "Loading…"}
      </div>
    );
  }
  return (
    <>
      <Reconnecting when={query.failureReason ?? cutOff} />
      {children(query.data)}
    </>
  );
}
