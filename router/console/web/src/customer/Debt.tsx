import { Link } from "wouter-preact";
import { reply, type City, type Order, type Refusal } from "../lib/api";
import { money } from "../lib/format";
import { useWrite } from "../lib/queries";
import { Trouble } from "../ui/States";
import { useBasket } from "./basket";
import { Payment } from "./Payment";

/** Explains a checkout that was refused with `debt_outstanding`, and leads to the order that is to be paid. */
export function DebtNotice({ refusal }: { refusal: Refusal }) {
  const { city } = useBasket();
  const { orderId = "", amount = 0 } = refusal.problem;
  return (
    <p class="notice bad" role="alert">
      {money(city, amount)} is still to pay for an earlier order, so this one has not been placed. Your cart will wait.
      <Link href={`/orders/${orderId}`}>Pay it now</Link>
    </p>
  );
}

/** Lets the customer pay what they owe for an order, and says how that went. */
export function Debt({ order, city }: { order: Order; city: City }) {
  const { debt = 0, debtPayment, action } = order.payment ?? {};
  const { lines } = useBasket();
  const paying = useWrite((api, paymentMethodId: string, key) =>
    reply(
      api.POST("/orders/{id}/debt/pay", {
        params: { path: { id: order.orderId }, header: { "Idempotency-Key": key } },
        body: { paymentMethodId },
      }),
    ),
  );
  if (debt === 0) {
    return debtPayment === "paid" ? (
      <p class="notice good" role="status">
        Thank you. This order is now paid for. {lines.length > 0 && <Link href="/cart">Back to your cart</Link>}
      </p>
    ) : null;
  }
  return (
    <>
      <section class="card stack tight attention" aria-label="Still to pay">
        <h2>{money(city, debt)} is still to pay</h2>
        <p role="status">
          {debtPayment === "failed"
            ? "That payment did not go through. Try another card."
            : "We could not take the payment for this order. Please pay it before you order again."}
        </p>
        <Trouble error={paying.error} />
      </section>
      <Payment
        city={city}
        label={`Pay ${money(city, debt)}`}
        free={false}
        busy={paying.isPending || (debtPayment === "pending" && !action)}
        pay={paying.mutate}
      />
    </>
  );
}
