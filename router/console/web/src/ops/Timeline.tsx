import type { AuditEvent, City } from "../lib/api";
import { dayAndTime, exactTime, money, spelt, words } from "../lib/format";

function detailsOf({ event, details }: AuditEvent, city: City) {
  return [
    details.amount && money(city, details.amount),
    event.startsWith("COURIER_") && details.courierId,
    details.flag && words(details.flag),
    details.to && `to ${words(details.to)}`,
    details.readyAt && `ready at ${exactTime(city, details.readyAt)}`,
    details.reason && spelt(details.reason),
    details.note && `“${details.note}”`,
  ].filter(Boolean);
}

/** Who did what, and when. */
export function Timeline({ events, city }: { events: AuditEvent[]; city: City }) {
  if (events.length === 0) return <p class="quiet">Nothing has happened yet.</p>;
  return (
    <ol class="timeline">
      {events.map((event) => (
        <li key={event.seq}>
          <time dateTime={event.at} title={dayAndTime(city, event.at)}>
            {exactTime(city, event.at)}
          </time>
          <span>
            <strong>{words(event.event)}</strong> {detailsOf(event, city).join(" · ")}
            <small>by {event.actor === "system" ? "Tiffin" : event.actor.replace(":", " ")}</small>
          </span>
        </li>
      ))}
    </ol>
  );
}
