// A card's number never reaches Tiffin. Stripe's own form turns it into the id of a payment method.
import type { Stripe, StripeCardElement } from "@stripe/stripe-js";
import { loadStripe } from "@stripe/stripe-js/pure";
import { useMutation, useQuery } from "@tanstack/preact-query";
import { useEffect, useRef, useState } from "preact/hooks";
import { at, type City } from "../lib/api";
import { answerAsBank } from "../lib/demo";
import { fixed, useWrite } from "../lib/queries";
import { useSite } from "../lib/site";
import { Countdown } from "../ui/Countdown";
import { Action, Field, onSubmit } from "../ui/Form";
import { Trouble } from "../ui/States";

const sandboxCards = {
  pm_card_visa: "A card that works",
  pm_card_chargeDeclined: "A card that is declined",
  pm_card_authenticationRequired: "A card that needs 3-D Secure",
  pm_sandbox_slow: "A slow bank",
  pm_sandbox_capture_fails: "A card that leaves a debt",
};

const useStripe = ({ stripePublishableKey: key }: City) =>
  useQuery({
    queryKey: ["stripe", key],
    queryFn: () => loadStripe(key!),
    enabled: !!key,
    structuralSharing: false,
    ...fixed,
  });

interface Props {
  city: City;
  label: string;
  free: boolean;
  takesCash?: boolean;
  busy: boolean;
  pay?(paymentMethodId: string): void;
}

export function Payment({ city, label, free, takesCash, busy, pay }: Props) {
  const stripe = useStripe(city);
  const [wantsCash, setWantsCash] = useState(false);
  const inCash = wantsCash && !!takesCash && !free;
  const needsCard = !free && !inCash;
  const holder = useRef<HTMLDivElement>(null);
  const card = useRef<StripeCardElement>();
  useEffect(() => {
    card.current = stripe.data?.elements().create("card", { style: { base: { fontSize: "16px" } } });
    card.current?.mount(holder.current!);
    return () => card.current?.destroy();
  }, [stripe.data]);
  const reading = useMutation({
    mutationFn: (from: Stripe) => methodOf(from, card.current!),
    retry: false,
    onSuccess: (id) => pay?.(id),
  });

  return (
    <form
      class="contents"
      onSubmit={onSubmit((form) =>
        stripe.data && needsCard ? reading.mutate(stripe.data) : pay?.(inCash ? "cash" : form.text("card")),
      )}
    >
      {takesCash && !free && (
        <div class="card">
          <label class="option">
            <input
              type="checkbox"
              checked={wantsCash}
              onChange={(event) => setWantsCash(event.currentTarget.checked)}
            />
            Pay in cash at the door
          </label>
        </div>
      )}
      <div class="card stack tight" hidden={!needsCard}>
        {city.stripePublishableKey ? (
          <div ref={holder} />
        ) : (
          <Field label="Pay with" hint="These are the sandbox's cards. No money moves.">
            <select name="card">
              {Object.entries(sandboxCards).map(([id, name]) => (
                <option key={id} value={id} children={name} />
              ))}
            </select>
          </Field>
        )}
        <Trouble error={stripe.error ?? reading.error} />
      </div>
      <div class="dock">
        <Action
          class="primary large"
          busy={busy || reading.isPending}
          disabled={!pay || (!!city.stripePublishableKey && !stripe.data && needsCard)}
          children={inCash ? `${label} at the door` : label}
        />
      </div>
    </form>
  );
}

async function methodOf(stripe: Stripe, card: StripeCardElement) {
  const { paymentMethod, error } = await stripe.createPaymentMethod({ type: "card", card });
  if (error) throw new Error(error.message);
  return paymentMethod.id;
}

/** Runs 3-D Secure. Whatever the result, Tiffin then checks the payment with the provider itself. */
export function Authentication({
  orderId,
  city,
  clientSecret,
  until,
}: {
  orderId: string;
  city: City;
  clientSecret: string;
  until: string;
}) {
  const { demo } = useSite();
  const stripe = useStripe(city).data;
  const answer = useWrite(async (api, approve: boolean) => {
    const failure = stripe
      ? (await stripe.handleNextAction({ clientSecret })).error
      : void (await answerAsBank(clientSecret, approve));
    await api.POST("/orders/{id}/payment/check", at(orderId));
    if (failure) throw new Error(failure.message);
  });
  const busy = answer.isPending || answer.isSuccess;
  return (
    <section class="card stack tight attention">
      <div class="row between">
        <h2>Your bank wants to check that it is you</h2>
        <Countdown until={until} urgentSeconds={60} />
      </div>
      <p class="quiet">Your card is not charged until then.</p>
      <div class="row">
        {(stripe || demo) && (
          <Action
            class="primary"
            busy={busy}
            act={() => answer.mutate(true)}
            children={stripe ? "Continue to your bank" : "Approve, as the bank"}
          />
        )}
        {!stripe && demo && <Action busy={busy} act={() => answer.mutate(false)} children="Refuse" />}
      </div>
      <Trouble error={answer.error} />
    </section>
  );
}
