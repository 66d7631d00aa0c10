import { useQuery } from "@tanstack/preact-query";
import { useId } from "preact/hooks";
import { at, reply, type Child, type City, type Order } from "../lib/api";
import { minorOf, money, words } from "../lib/format";
import { isLive } from "../lib/orders";
import { premises } from "../lib/queries";
import { useSession } from "../lib/session";
import { CancelDialog } from "../ui/Cancel";
import { Opens, WriteDialog } from "../ui/Dialog";
import { Field, MoneyInput } from "../ui/Form";

interface Props {
  child: Child;
  city: City;
  close(): void;
}

export function OrderActions({ order, city }: { order: Order; city: City }) {
  return (
    <>
      <Opens label="Add a note">
        {(close) => (
          <WriteDialog
            title="Add a note"
            confirm="Add"
            close={close}
            write={(api, form) =>
              api.POST("/orders/{id}/notes", { ...at(order.orderId), body: { text: form.text("text") } })
            }
          >
            <Field label="Note" hint="Only staff see it.">
              <textarea name="text" required maxLength={500} />
            </Field>
          </WriteDialog>
        )}
      </Opens>
      {order.children.filter(isLive).length > 1 && (
        <Opens
          label="Cancel the whole order"
          class="danger outline"
          children={(close) => <CancelDialog id={order.orderId} city={city} close={close} />}
        />
      )}
    </>
  );
}

export function ChildActions({ child, city }: Omit<Props, "close">) {
  const awaitsPickup = ["ACCEPTED", "COOKING", "READY"].includes(child.state);
  return (
    <div class="row">
      {child.flags.length > 0 && (
        <Opens
          label="Clear flags"
          class="small"
          children={(close) => <ClearFlags child={child} city={city} close={close} />}
        />
      )}
      {awaitsPickup && (
        <Opens
          label="Reassign"
          class="small"
          children={(close) => <Reassign child={child} city={city} close={close} />}
        />
      )}
      {child.refunded < child.total && child.state !== "CREATED" && (
        <Opens label="Refund" class="small" children={(close) => <Refund child={child} city={city} close={close} />} />
      )}
      {isLive(child) && (
        <Opens
          label="Cancel"
          class="danger outline small"
          children={(close) => <CancelDialog id={child.childId} city={city} close={close} />}
        />
      )}
    </div>
  );
}

function Reason({ required }: { required?: boolean }) {
  return (
    <Field label={required ? "Reason" : "Reason (optional)"}>
      <input name="reason" required={required} maxLength={500} />
    </Field>
  );
}

function Refund({ child, city, close }: Props) {
  const left = child.total - child.refunded;
  return (
    <WriteDialog
      title={`Refund delivery ${child.seq}`}
      confirm="Refund"
      purpose={`refund.${child.childId}`}
      close={close}
      write={(api, form, key) =>
        api.POST("/orders/{id}/refunds", {
          params: { path: { id: child.childId }, header: { "Idempotency-Key": key } },
          body: { amount: minorOf(city, form.text("amount"))!, reason: form.text("reason") },
        })
      }
    >
      <Field label={`Amount in ${city.currency}`} hint={`Up to ${money(city, left)}.`}>
        <MoneyInput name="amount" city={city} least={1} most={left} required />
      </Field>
      <Reason required />
    </WriteDialog>
  );
}

function Reassign({ child, city, close }: Props) {
  const { api, role } = useSession();
  const pickup = useQuery(premises(child.restaurantId)).data;
  const nearby = useQuery({
    queryKey: ["nearby", child.restaurantId],
    queryFn: () =>
      reply(
        api.GET("/cities/{id}/map", {
          params: { path: { id: city.id }, query: { lat: pickup!.lat, lng: pickup!.lng } },
        }),
      ),
    enabled: role === "operator" && !!pickup,
  }).data?.couriers;
  const list = useId();
  return (
    <WriteDialog
      title={`Reassign delivery ${child.seq}`}
      confirm="Reassign"
      close={close}
      write={(api, form) =>
        api.POST("/orders/{id}/reassign", {
          ...at(child.childId),
          body: { courierId: form.text("courierId"), reason: form.text("reason") },
        })
      }
    >
      <Field
        label="Courier's id"
        hint={
          child.courierId
            ? `Leave it empty to take the job from ${child.courierId} and let dispatch choose.`
            : undefined
        }
      >
        <input name="courierId" list={list} required={!child.courierId} autocomplete="off" />
      </Field>
      <datalist id={list}>
        {nearby?.slice(0, 20).map(({ id, name, status }) => (
          <option key={id} value={id} label={`${name} · ${words(status)}`} />
        ))}
      </datalist>
      <Reason />
    </WriteDialog>
  );
}

function ClearFlags({ child, close }: Props) {
  return (
    <WriteDialog
      title="Clear its flags"
      confirm="Clear"
      close={close}
      write={(api, form) =>
        api.POST("/orders/{id}/clear-flag", { ...at(child.childId), body: { reason: form.text("reason") } })
      }
    >
      <Reason />
    </WriteDialog>
  );
}
