import { at, type Child, type City, type Place } from "../lib/api";
import { useNow } from "../lib/clock";
import { distance, money, ticket, time } from "../lib/format";
import { useWrite } from "../lib/queries";
import { Badge } from "../ui/Badge";
import { metersBetween } from "../ui/CityMap";
import { Countdown } from "../ui/Countdown";
import { Opens, WriteDialog } from "../ui/Dialog";
import { Action, Field } from "../ui/Form";
import { Lines } from "../ui/Goods";
import { Trouble } from "../ui/States";
import { isCarried, nextStop, type Job } from "./jobs";

const hereMeters = 50;

export function JobCard({ job, city, from }: { job: Job; city: City; from: Place | undefined }) {
  const { child, door, pickup } = job;
  const carried = isCarried(job);
  const stop = nextStop(job);
  const meters = from && metersBetween(from, stop);
  const collect = useWrite((api) => api.POST("/orders/{id}/collect", at(child.childId)));
  return (
    <article class="card stack tight" aria-label={`Job ${ticket(child)}`}>
      <div class="row between">
        <small>
          {carried ? "Deliver" : "Collect"} {ticket(child)}
        </small>
        {!carried &&
          (child.state === "READY" ? (
            <Badge tone="good">Ready</Badge>
          ) : (
            <Badge tone="warn">{child.readyAt ? `Ready at ${time(city, child.readyAt)}` : "Being prepared"}</Badge>
          ))}
      </div>
      <h2>{carried ? door.text || "The point on the map" : pickup.name}</h2>
      {carried && (door.name || door.instructions) && (
        <p>{[door.name, door.instructions].filter(Boolean).join(" · ")}</p>
      )}
      <p class="row">
        {meters !== undefined && (
          <span class="quiet">{meters < hereMeters ? "You are here" : `${distance(meters)} away`}</span>
        )}
        <a href={`geo:${stop.lat},${stop.lng}?q=${stop.lat},${stop.lng}`}>Directions</a>
        {carried && door.phone && <a href={`tel:${door.phone.replace(/[^\d+]/g, "")}`}>Call {door.phone}</a>}
      </p>
      {child.doorWaitUntil && <DoorWait until={child.doorWaitUntil} />}
      <Lines part={child} />
      {!!child.cash && <p class="notice warn" children={`Take ${money(city, child.cash)} in cash at the door.`} />}
      <Trouble error={collect.error} />
      <div class="row">
        <Opens
          label="Problem"
          class="large"
          children={(close) =>
            carried ? <NotHandedOver child={child} close={close} /> : <Problem id={child.childId} close={close} />
          }
        />
        {carried ? (
          <Opens
            label="Delivered"
            class="primary large grow"
            children={(close) => <Handover child={child} close={close} />}
          />
        ) : (
          <Action class="primary large grow" busy={collect.isPending} act={collect.mutate} children="Collected" />
        )}
      </div>
    </article>
  );
}

function DoorWait({ until }: { until: string }) {
  const isOver = Date.parse(until) <= useNow();
  return (
    <p class="notice">
      {isOver ? (
        "You have waited long enough. If nobody has come, report it from here."
      ) : (
        <span>
          The customer has been told that you are here. Keep this page open, and wait{" "}
          <Countdown until={until} urgentSeconds={0} />
        </span>
      )}
    </p>
  );
}

/** It asks first, because a delivery cannot be undone and its button stands where Collected did. */
function Handover({ child, close }: { child: Child; close(): void }) {
  return (
    <WriteDialog
      title={`Has the customer got ${ticket(child)}?`}
      confirm="Yes, delivered"
      dismiss="Not yet"
      close={close}
      write={(api, form) =>
        api.POST("/orders/{id}/deliver", {
          ...at(child.childId),
          body: child.needsCode ? { code: form.text("code") } : {},
        })
      }
    >
      {child.needsCode && (
        <Field label="The customer's code">
          <input name="code" inputMode="numeric" pattern="[0-9]{6}" title="Six digits" autoComplete="off" required />
        </Field>
      )}
      <p>This ends the job, and you no longer see the address.</p>
    </WriteDialog>
  );
}

const causes = {
  nobody_there: "Nobody is at the door",
  refused: "The customer will not take it",
  accident: "I had an accident, or the food is spoilt",
};

function NotHandedOver({ child, close }: { child: Child; close(): void }) {
  const now = useNow();
  const hasWaited = !!child.doorWaitUntil && Date.parse(child.doorWaitUntil) <= now;
  return (
    <WriteDialog
      title="What is wrong?"
      confirm="Report it"
      danger
      close={close}
      write={(api, form) => {
        const cause = form.text("problem") as keyof typeof causes;
        // The default is left out, because a city that is still being upgraded takes no cause.
        const body = { reason: form.text("reason"), ...(cause !== "nobody_there" && { cause }) };
        return api.POST("/orders/{id}/undeliverable", { ...at(child.childId), body });
      }}
    >
      <Problems choices={causes} />
      {!hasWaited && (
        <p class="notice warn">
          {child.doorWaitUntil
            ? "If nobody has come, wait until the time is up, or you are not paid for this job."
            : "You have not been seen at the door, so you may not be paid for this job."}
        </p>
      )}
    </WriteDialog>
  );
}

const pickupProblems = { release: "I cannot do this job", undeliverable: "The shop has no food, so cancel it" };

function Problem({ id, close }: { id: string; close(): void }) {
  return (
    <WriteDialog
      title="What is wrong?"
      confirm="Report it"
      danger
      close={close}
      write={(api, form) =>
        api.POST(`/orders/{id}/${form.text("problem") as keyof typeof pickupProblems}`, {
          ...at(id),
          body: { reason: form.text("reason") },
        })
      }
    >
      <Problems choices={pickupProblems} />
    </WriteDialog>
  );
}

function Problems({ choices }: { choices: Record<string, string> }) {
  return (
    <>
      <div>
        {Object.entries(choices).map(([problem, text]) => (
          <label key={problem} class="option">
            <input type="radio" name="problem" value={problem} required /> {text}
          </label>
        ))}
      </div>
      <Field label="More to say (optional)">
        <input name="reason" maxLength={500} />
      </Field>
    </>
  );
}
