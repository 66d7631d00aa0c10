import { useQuery } from "@tanstack/preact-query";
import { Link } from "wouter-preact";
import { at, reply, type AuditEvent, type Child, type City, type Order } from "../lib/api";
import { dayAndTime, etaRange, exactTime, money, words } from "../lib/format";
import { homeOf, isLive } from "../lib/orders";
import { useOrder } from "../lib/queries";
import { useSession } from "../lib/session";
import { useCity } from "../lib/site";
import { useStream } from "../lib/stream";
import { Badge, StageBadge } from "../ui/Badge";
import { Heading } from "../ui/Frame";
import { Amounts, Lines, price, ShopName } from "../ui/Goods";
import { Loaded } from "../ui/States";
import { ChildActions, OrderActions } from "./OrderActions";
import { Timeline } from "./Timeline";
import { waitName } from "./waits";

export function OrderPage({ id }: { id: string }) {
  const order = useOrder(id);
  return <Loaded query={order}>{(data) => <OrderDetails order={data} />}</Loaded>;
}

function OrderDetails({ order }: { order: Order }) {
  const { api } = useSession();
  const city = useCity(homeOf(order));
  const cutOff = useStream(`/orders/${order.orderId}/events`);
  const history = useQuery({
    queryKey: ["history", order.orderId],
    queryFn: () => reply(api.GET("/orders/{id}/history", at(order.orderId))),
  });
  const customer = (
    <Link href={`/orders?${new URLSearchParams({ by: "customerId", id: order.customerId ?? "", kind: "all" })}`}>
      {order.customerId}
    </Link>
  );
  return (
    <>
      <Heading
        title={`Order ${order.orderId}`}
        note={
          <>
            <StageBadge stage={order.status} /> Placed by {customer} on {dayAndTime(city, order.placedAt)}, {city.name}{" "}
            time
          </>
        }
      >
        <OrderActions order={order} city={city} />
      </Heading>
      <Loaded query={history} cutOff={cutOff}>
        {({ events }) => (
          <div class="order-details">
            <div class="stack">
              <Waiting order={order} city={city} />
              {order.children.map((child) => (
                <Delivery
                  key={child.childId}
                  child={child}
                  city={city}
                  events={events.filter((event) => event.childId === child.childId)}
                />
              ))}
            </div>
            <div class="stack">
              <Money order={order} city={city} />
              <section class="card stack tight">
                <h2>The order and its payment</h2>
                <Timeline city={city} events={events.filter((event) => !event.childId)} />
              </section>
              {order.address && (
                <section class="card stack tight">
                  <h2>Address</h2>
                  <p>
                    {[order.address.name, order.address.text, order.address.phone, order.address.instructions]
                      .filter(Boolean)
                      .join(" · ") || "Only a point on the map"}
                  </p>
                </section>
              )}
            </div>
          </div>
        )}
      </Loaded>
    </>
  );
}

function Waiting({ order, city }: { order: Order; city: City }) {
  return (
    <section class="card stack tight">
      <h2>Waiting for</h2>
      {order.waitingFor?.map((wait, i) => (
        <p key={i}>
          {wait.stuck && <Badge tone="bad">Stuck</Badge>} {wait.childId && `Delivery ${wait.childId.split("-")[1]}: `}
          <strong>{waitName(wait)}</strong>
          <span class="quiet">
            {wait.dueAt && `, due at ${exactTime(city, wait.dueAt)}`}
            {wait.until && `. Tiffin gives up at ${exactTime(city, wait.until)}`}
          </span>
        </p>
      )) ?? <p class="quiet">Nothing. It has ended, and its money is settled.</p>}
    </section>
  );
}

function Delivery({ child, city, events }: { child: Child; city: City; events: AuditEvent[] }) {
  const facts = [
    money(city, child.total) + (child.refunded ? `, of which ${money(city, child.refunded)} is refunded` : ""),
    child.courierId && `courier ${child.courierId}`,
    isLive(child) && child.etaRangeMinutes && `ETA ${etaRange(child.etaRangeMinutes)}`,
  ];
  return (
    <section class="card stack tight" aria-label={`Delivery ${child.seq}`}>
      <div class="row between">
        <div class="row">
          <h2>
            {child.seq}. <ShopName id={child.restaurantId} />
          </h2>
          <StageBadge stage={child.state} />
          {child.flags.map((flag) => (
            <Badge key={flag} tone="warn" children={words(flag)} />
          ))}
        </div>
        <ChildActions child={child} city={city} />
      </div>
      <p class="quiet">{facts.filter(Boolean).join(" · ")}</p>
      <div class="halves">
        <Timeline city={city} events={events} />
        <Lines part={child} city={city} />
      </div>
    </section>
  );
}

function Money({ order, city }: { order: Order; city: City }) {
  const { payment } = order;
  return (
    <section class="card stack tight" aria-label="Money">
      <h2>Money</h2>
      <Amounts city={city} rows={price(order)} />
      <h3>{payment?.inCash ? "Paid in cash" : "As the provider has confirmed it"}</h3>
      <Amounts
        city={city}
        rows={[
          ["Taken at the door", payment?.cashTaken],
          ["Held on the card", payment?.authorised, "always"],
          ["Captured", payment?.captured, "always"],
          ["Refunded to the card", payment?.refunded, "always"],
          ["Of that, still on its way", payment?.refundPending],
          ["Owed by the customer", payment?.debt],
          ["Owed to the customer", payment?.refundDue],
          ["Debt settled", payment?.settled],
          ["Repaid by hand", payment?.repaid],
          ["Charged back", payment?.chargedBack],
          ["Waived", payment?.waived],
          ["Written off", payment?.writtenOff],
        ]}
      />
      {payment?.disputeOpen && (
        <p class="notice warn" role="status">
          <strong>The customer's bank has yet to decide a dispute.</strong> Refunds to the card wait until it has.
        </p>
      )}
    </section>
  );
}
