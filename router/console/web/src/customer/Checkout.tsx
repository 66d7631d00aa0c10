import { keepPreviousData, useQuery } from "@tanstack/preact-query";
import { useState } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import { reply, type Quote } from "../lib/api";
import { serverNow } from "../lib/clock";
import { money, toMinor } from "../lib/format";
import { useSession } from "../lib/session";
import { Field, MoneyInput } from "../ui/Form";
import { Heading } from "../ui/Frame";
import { Amounts, Lines, price, ShopName } from "../ui/Goods";
import { Empty, explain, Loaded, Trouble } from "../ui/States";
import { AddressBar } from "./AddressBar";
import { useBasket } from "./basket";
import { CartLines } from "./Cart";
import { Payment } from "./Payment";
import { usePlacing } from "./placing";

export function Checkout() {
  const { api } = useSession();
  const { city, address, lines, setLines } = useBasket();
  const [, navigate] = useLocation();
  const [extras, setExtras] = useState({ coupon: "", tip: 0, allOrNothing: false });
  const placing = usePlacing((orderId) => {
    setLines([]);
    navigate(`/orders/${orderId}`);
  });
  const cart = { ...extras, address, items: lines.map(({ shown: _, ...item }) => item) };
  const quote = useQuery({
    queryKey: ["quote", cart],
    queryFn: () => reply(api.POST("/quotes", { body: cart })),
    enabled: lines.length > 0 && !placing.open,
    placeholderData: keepPreviousData,
    gcTime: 0, // a quote can be ordered only once
    refetchOnWindowFocus: false,
    refetchInterval: ({ state }) => state.data && Math.max(1000, (Date.parse(state.data.expiresAt) - serverNow()) / 2),
  });

  if (placing.open && placing.delay) {
    return (
      <Empty title="Confirming your order…">
        <span role="status">{explain(placing.delay)} This page keeps asking, and you will not pay twice.</span>
      </Empty>
    );
  }
  if (lines.length === 0) {
    return (
      <>
        <Heading title="Your cart" />
        <Empty title="Nothing in it yet" children={<Link href="/">See the shops near you</Link>} />
      </>
    );
  }
  const priced = quote.isSuccess && !quote.isPlaceholderData && !!address.text;
  return (
    <>
      <Heading title="Your cart" />
      <CartLines />
      <AddressBar />
      <div class="card stack tight">
        <div class="pair">
          <Field label="Coupon">
            <input maxLength={100} onChange={(event) => setExtras({ ...extras, coupon: event.currentTarget.value.trim() })} />
          </Field>
          <Field label={`Tip in ${city.currency}`}>
            <MoneyInput city={city} onInput={(event) => setExtras({ ...extras, tip: toMinor(city, event.currentTarget.valueAsNumber || 0) })} />
          </Field>
        </div>
        <label class="option">
          <input type="checkbox" checked={extras.allOrNothing} onChange={(event) => setExtras({ ...extras, allOrNothing: event.currentTarget.checked })} />
          Cancel everything if any shop cannot do its part
        </label>
      </div>
      <Loaded query={quote}>{(data) => <Split quote={data} />}</Loaded>
      <Trouble error={placing.refusal}>You have not been charged.</Trouble>
      <Payment
        label={!address.text ? "Set your address first" : quote.data ? `Pay ${money(city, quote.data.total)}` : "Pay"}
        free={quote.data?.total === 0}
        busy={placing.open}
        pay={priced ? (paymentMethodId) => placing.place({ quoteId: quote.data.quoteId, paymentMethodId }) : undefined}
      />
    </>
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
