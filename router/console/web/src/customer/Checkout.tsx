import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/preact-query";
import { useEffect, useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { at, codeOf, Refusal, reply, type Quote } from "../lib/api";
import { serverNow } from "../lib/clock";
import { money, typedOf } from "../lib/format";
import { useSession } from "../lib/session";
import { Field, MoneyInput } from "../ui/Form";
import { Heading } from "../ui/Frame";
import { Amounts, Lines, price, ShopName } from "../ui/Goods";
import { Empty, explain, Loaded } from "../ui/States";
import { AddressBar } from "./AddressBar";
import { useBasket } from "./basket";
import { CartLines } from "./Cart";
import { DebtNotice } from "./Debt";
import { Payment } from "./Payment";
import type { Placing } from "./placing";

const afterRefusalMs = 15_000;

export function Checkout({ placing }: { placing: Placing }) {
  const { api } = useSession();
  const { city, address, lines, extras, setExtras } = useBasket();
  const queries = useQueryClient();
  const [firstTip] = useState(extras.tip);
  const [tipIsUnclear, setTipIsUnclear] = useState(false);
  const cart = { ...extras, address, items: lines.map(({ name: _, ...item }) => item) };
  const quote = useQuery({
    queryKey: ["quote", cart],
    queryFn: () => reply(api.POST("/quotes", { body: cart })),
    enabled: lines.length > 0 && !placing.open,
    placeholderData: keepPreviousData,
    gcTime: 0, // a quote can be ordered only once
    refetchOnWindowFocus: false,
    refetchInterval: ({ state }) =>
      state.error ? afterRefusalMs : state.data && Math.max(1000, (Date.parse(state.data.expiresAt) - serverNow()) / 2),
  });

  const methods = useQuery({
    queryKey: ["payment methods", city.id],
    queryFn: () => reply(api.GET("/cities/{id}/payment-methods", at(city.id))),
  });

  // Once the menus are read again, the cart's lines show which of them is at fault.
  useEffect(() => void (quote.error && queries.invalidateQueries({ queryKey: ["restaurant"] })), [quote.error]);
  function changeTip(tip: number | undefined) {
    setTipIsUnclear(tip === undefined);
    if (tip !== undefined) setExtras({ ...extras, tip });
  }

  if (lines.length === 0) {
    return (
      <>
        <Heading title="Your cart" />
        <Empty title="Nothing in it yet" children={<Link href="/">See the shops near you</Link>} />
      </>
    );
  }
  const priced = quote.isSuccess && !quote.isPlaceholderData && !!address.text && !tipIsUnclear;
  return (
    <>
      <Heading title="Your cart" />
      <div class="contents" inert={placing.open} children={<CartLines />} />
      <AddressBar />
      <div class="card stack tight">
        <div class="pair">
          <Field label="Coupon">
            <input
              maxLength={100}
              defaultValue={extras.coupon}
              onChange={(event) => setExtras({ ...extras, coupon: event.currentTarget.value.trim() })}
            />
          </Field>
          <Field label={`Tip in ${city.currency}`}>
            <MoneyInput name="tip" city={city} minor={firstTip || undefined} change={changeTip} />
          </Field>
        </div>
        {tipIsUnclear && (
          <p class="notice bad" role="alert" children={`Write the tip as an amount such as ${typedOf(city, 1250)}.`} />
        )}
        {quote.data && quote.data.tip > quote.data.subtotal && (
          <p class="notice warn" role="status" children="The tip is more than the food." />
        )}
        <label class="option">
          <input
            type="checkbox"
            checked={extras.allOrNothing}
            onChange={(event) => setExtras({ ...extras, allOrNothing: event.currentTarget.checked })}
          />
          Cancel everything if any shop cannot do its part
        </label>
      </div>
      {quote.error ? <Hitch error={quote.error} /> : <Loaded query={quote}>{(data) => <Split quote={data} />}</Loaded>}
      {placing.refusal && <Hitch error={placing.refusal} repeats={quote.error} after="You have not been charged." />}
      <Payment
        city={city}
        label={
          !address.text ? "Set your address first" : quote.isSuccess ? `Pay ${money(city, quote.data.total)}` : "Pay"
        }
        free={quote.data?.total === 0}
        takesCash={!!quote.data && quote.data.total <= (methods.data?.cashLimit ?? 0)}
        busy={placing.open}
        pay={priced ? (paymentMethodId) => placing.place({ quoteId: quote.data.quoteId, paymentMethodId }) : undefined}
      />
    </>
  );
}

/** A refusal's own detail speaks of ids, which a customer has never seen. */
const hitches: Partial<Record<NonNullable<ReturnType<typeof codeOf>>, string>> = {
  item_unavailable: "Something has sold out. Remove it to go on.",
  unknown_item: "Something has left the menu. Remove it to go on.",
  invalid_options: "The choices for an item have changed. Remove it, and add it again.",
  closed: "A shop is not taking orders. Remove its items to go on.",
  at_capacity: "A shop has too many orders just now. Remove its items, or wait a little.",
  out_of_zone: "Not every shop in the cart delivers to this address.",
  cash_not_taken: "This order cannot be paid in cash. Pay by card to go on.",
  stale_menu: "A menu has just changed, so check the new price.",
  quote_expired: "The price was out of date, so check the new one.",
};

function Hitch({ error, repeats, after }: { error: Error; repeats?: Error | null; after?: string }) {
  const code = codeOf(error);
  if (error instanceof Refusal && code === "debt_outstanding") return <DebtNotice refusal={error} />;
  return (
    <p class="notice bad" role="alert">
      {!(repeats && code === codeOf(repeats)) && ((code && hitches[code]) ?? explain(error))} {after}
    </p>
  );
}

function Split({ quote }: { quote: Quote }) {
  const { city } = useBasket();
  const { length } = quote.children;
  return (
    <section class="card stack tight" aria-label="Price">
      <h2>{length > 1 ? `Comes as ${length} deliveries, paid once` : "Comes as one delivery"}</h2>
      {quote.children.map((part) => (
        <div key={part.seq} class="part">
          <div class="row between">
            <strong>
              {part.seq}. <ShopName id={part.restaurantId} />
            </strong>
            <span class="amount">{money(city, part.total)}</span>
          </div>
          <Lines part={part} />
          {part.surgePercent && <small>Couriers are scarce, so its delivery costs {part.surgePercent}% more.</small>}
        </div>
      ))}
      <Amounts city={city} rows={price(quote)} />
    </section>
  );
}
