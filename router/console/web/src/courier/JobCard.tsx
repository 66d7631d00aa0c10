import { at, type City, type Place } from "../lib/api";
import { distance, ticket, time } from "../lib/format";
import { useWrite } from "../lib/queries";
import { Badge } from "../ui/Badge";
import { metersBetween } from "../ui/CityMap";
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
    <article class="card stack tight" aria-label={`Job ${ticket(child.childId)}`}>
      <div class="row between">
        <small>
          {carried ? "Deliver" : "Collect"} {ticket(child.childId)}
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
      <Lines part={child} />
      <Trouble error={collect.error} />
      <div class="row">
        <Opens
          label="Problem"
          class="large"
          children={(close) => <Problem id={child.childId} carried={carried} close={close} />}
        />
        {carried ? (
          <Opens
            label="Delivered"
            class="primary large grow"
            children={(close) => <Handover id={child.childId} close={close} />}
          />
        ) : (
          <Action class="primary large grow" busy={collect.isPending} act={collect.mutate} children="Collected" />
        )}
      </div>
    </article>
  );
}

/** It asks first, because a delivery cannot be undone and its button stands where Collected did. */
function Handover({ id, close }: { id: string; close(): void }) {
  return (
    <WriteDialog
      title={`Has the customer got ${ticket(id)}?`}
      confirm="Yes, delivered"
      dismiss="Not yet"
      close={close}
      write={(api) => api.POST("/orders/{id}/deliver", at(id))}
    >
      <p>This ends the job, and you no longer see the address.</p>
    </WriteDialog>
  );
}

function Problem({ id, carried, close }: { id: string; carried: boolean; close(): void }) {
  const problems = carried
    ? { undeliverable: "Nobody is at the door" }
    : { release: "I cannot do this job", undeliverable: "The shop has no food, so cancel it" };
  return (
    <WriteDialog
      title="What is wrong?"
      confirm="Report it"
      danger
      close={close}
      write={(api, form) =>
        api.POST(`/orders/{id}/${form.text("action") as "release" | "undeliverable"}`, {
          ...at(id),
          body: { reason: form.text("reason") },
        })
      }
    >
      <div>
        {Object.entries(problems).map(([action, text]) => (
          <label key={action} class="option">
            <input type="radio" name="action" value={action} required /> {text}
          </label>
        ))}
      </div>
      <Field label="More to say (optional)">
        <input name="reason" maxLength={500} />
      </Field>
    </WriteDialog>
  );
}
