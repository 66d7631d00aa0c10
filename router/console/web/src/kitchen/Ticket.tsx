import { useEffect, useState } from "preact/hooks";
import { at, type Child } from "../lib/api";
import { courierName, money, ticket, time } from "../lib/format";
import { useWrite } from "../lib/queries";
import { useCity } from "../lib/site";
import { StageBadge } from "../ui/Badge";
import { CancelDialog } from "../ui/Cancel";
import { Countdown } from "../ui/Countdown";
import { Opens, WriteDialog } from "../ui/Dialog";
import { Action, Field } from "../ui/Form";
import { Lines } from "../ui/Goods";
import { Trouble } from "../ui/States";

const reasons = ["Too busy", "Out of an ingredient", "About to close"];

const doubleTapMs = 500;

/** True for a moment after a change, so that a double tap does not land on the next step's button. */
function useSettling(state: string) {
  const [settled, setSettled] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setSettled(state), doubleTapMs);
    return () => clearTimeout(timer);
  }, [state]);
  return settled !== state;
}

export function Ticket({ child }: { child: Child }) {
  const city = useCity(child.restaurantId);
  const step = useWrite((api, action: "accept" | "cook" | "ready") =>
    api.POST(`/orders/{id}/${action}`, at(child.childId)),
  );
  const settling = useSettling(child.state);
  const button = (action: "accept" | "cook" | "ready", label: string, look = "primary") => (
    <Action
      class={`${look} large grow`}
      busy={step.isPending}
      aria-disabled={settling}
      act={() => settling || step.mutate(action)}
      children={label}
    />
  );
  const facts = [
    money(city, child.subtotal),
    child.cash !== undefined && "paid in cash to the courier",
    child.readyAt && (child.state === "ACCEPTED" || child.state === "COOKING") && `due at ${time(city, child.readyAt)}`,
    !child.acceptBy && (child.courierId ? `${courierName(child.courierId)} is coming` : "no courier yet"),
  ];
  return (
    <article
      class={`card stack tight ticket ${child.acceptBy ? "attention" : ""}`}
      aria-label={`Order ${ticket(child)}`}
    >
      <div class="row between">
        <h3>{ticket(child)}</h3>
        {child.acceptBy ? <Countdown until={child.acceptBy} urgentSeconds={60} /> : <StageBadge stage={child.state} />}
      </div>
      <Lines part={child} />
      <div class="row between">
        <small>{facts.filter(Boolean).join(" · ")}</small>
        {!child.acceptBy && (
          <Opens
            label="Cancel"
            class="link"
            children={(close) => <CancelDialog id={child.childId} city={city} close={close} />}
          />
        )}
      </div>
      <Trouble error={step.error} />
      {child.state !== "READY" && (
        <div class="row">
          {child.state === "PENDING_ACCEPT" && (
            <Opens label="Reject" class="large" children={(close) => <Reject child={child} close={close} />} />
          )}
          {child.state === "ACCEPTED" && button("cook", "Start", "")}
          {child.state === "PENDING_ACCEPT" ? button("accept", "Accept") : button("ready", "Ready")}
        </div>
      )}
    </article>
  );
}

function Reject({ child, close }: { child: Child; close(): void }) {
  return (
    <WriteDialog
      title={`Reject ${ticket(child)}?`}
      confirm="Reject"
      dismiss="Keep it"
      danger
      close={close}
      write={(api, form) =>
        api.POST("/orders/{id}/reject", { ...at(child.childId), body: { reason: form.text("reason") } })
      }
    >
      <Field label="Reason" hint="The customer sees it, and pays nothing.">
        <select name="reason">
          {reasons.map((reason) => (
            <option key={reason} children={reason} />
          ))}
        </select>
      </Field>
    </WriteDialog>
  );
}
