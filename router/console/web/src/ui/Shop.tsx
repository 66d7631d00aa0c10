import { useRef } from "preact/hooks";
import { at, type Listing } from "../lib/api";
import { serverNow } from "../lib/clock";
import { Badge } from "./Badge";
import { WriteDialog } from "./Dialog";
import { Field } from "./Form";

export function Standing({ shop }: { shop: Listing }) {
  if (shop.paused) return <Badge tone="warn">Paused</Badge>;
  if (!shop.open) return <Badge>Closed</Badge>;
  if (shop.menuVersion === 0) return <Badge>No menu</Badge>;
  if (!shop.orderable) return <Badge tone="warn">Full</Badge>;
  return shop.busy ? <Badge tone="warn">Busy</Badge> : <Badge tone="good">Open</Badge>;
}

const lengths = { 0: "until it is resumed", 15: "for 15 minutes", 60: "for an hour", 240: "for four hours" };

export function PauseDialog({ shop, close }: { shop: Listing; close(): void }) {
  const from = useRef(serverNow()).current; // so that a retry is the same request
  const until = (minutes: number) => (minutes ? new Date(from + minutes * 60_000).toISOString() : undefined);
  return (
    <WriteDialog
      title={`Pause ${shop.name}`}
      confirm="Pause"
      close={close}
      write={(api, form) =>
        api.PUT("/restaurants/{id}/pause", {
          ...at(shop.id),
          body: { paused: true, until: until(Number(form.text("minutes"))) },
        })
      }
    >
      <Field label="Take no new orders">
        <select name="minutes">
          {Object.entries(lengths).map(([minutes, text]) => (
            <option key={minutes} value={minutes} children={text} />
          ))}
        </select>
      </Field>
    </WriteDialog>
  );
}
