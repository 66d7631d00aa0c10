import { useQuery } from "@tanstack/preact-query";
import { at, codeOf, reply, type Api, type City } from "../lib/api";
import { count, money } from "../lib/format";
import { fixed } from "../lib/queries";
import { useSession } from "../lib/session";
import { WriteDialog } from "./Dialog";
import { Field, type Filled } from "./Form";
import { Loaded } from "./States";

/** Cancels an order or a child, provided that the refund is at least the amount that the dialog showed. */
export function CancelDialog({ id, city, close }: { id: string; city: City; close(): void }) {
  const { api, role } = useSession();
  // The amount must not change just as somebody confirms it, so it is read again only after a refusal.
  const preview = useQuery({
    queryKey: ["cancellation", id],
    queryFn: () => reply(api.GET("/orders/{id}/cancellation", at(id))),
    ...fixed,
    gcTime: 0,
  });
  async function cancel(api: Api, form: Filled) {
    try {
      await api.POST("/orders/{id}/cancel", {
        ...at(id),
        body: { reason: form.text("reason"), minimumRefund: preview.data?.amount },
      });
    } catch (error) {
      if (codeOf(error) === "wrong_state") await preview.refetch();
      throw error;
    }
  }
  const [gets, pays] = role === "customer" ? ["You get", "You still pay"] : ["The customer gets", "They still pay"];
  const deliveries = preview.data?.childIds.length ?? 1;
  return (
    <WriteDialog
      title={deliveries > 1 ? `Cancel ${count(deliveries, "delivery", "deliveries")}?` : "Cancel this delivery?"}
      confirm="Yes, cancel"
      dismiss="Keep it"
      danger
      disabled={!preview.isSuccess}
      close={close}
      write={cancel}
    >
      <Loaded query={preview}>
        {({ refund, amount, owed }) => (
          <p class={`notice ${refund === "FULL" ? "good" : "warn"}`} role="status">
            <span>
              {gets} <strong>{refund === "NONE" ? "nothing" : money(city, amount)}</strong> back
              {refund === "FULL"
                ? ", which is all of it."
                : `. ${pays} ${money(city, owed)}, because the work has begun.`}
            </span>
          </p>
        )}
      </Loaded>
      <Field label="Reason (optional)">
        <input name="reason" maxLength={500} />
      </Field>
    </WriteDialog>
  );
}
