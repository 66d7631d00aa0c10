import { useQueries } from "@tanstack/preact-query";
import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import type { Child, City, CourierPosition, Order } from "../lib/api";
import { courierName, dayAndTime, etaRange, money, spelt, ticket, tickets } from "../lib/format";
import { homeOf, isLive } from "../lib/orders";
import { premises, useOrder } from "../lib/queries";
import { useCity } from "../lib/site";
import { useStream } from "../lib/stream";
import { StageBadge } from "../ui/Badge";
import { CancelDialog } from "../ui/Cancel";
import { CityMap, type Pin } from "../ui/CityMap";
import { Countdown } from "../ui/Countdown";
import { Opens } from "../ui/Dialog";
import { Heading } from "../ui/Frame";
import { Amounts, Lines, price } from "../ui/Goods";
import { Loaded, Reconnecting } from "../ui/States";
import { useBasket, withMore } from "./basket";
import { Debt } from "./Debt";
import { Authentication } from "./Payment";

export function Tracking({ id }: { id: string }) {
  return <Loaded query={useOrder(id)}>{(order) => <Progress order={order} />}</Loaded>;
}

function Progress({ order }: { order: Order }) {
  const city = useCity(homeOf(order));
  const [positions, setPositions] = useState<Record<string, CourierPosition>>({});
  const cutOff = useStream(`/orders/${order.orderId}/events`, {
    position: (seen: CourierPosition) => setPositions((all) => ({ ...all, [seen.courierId]: seen })),
  });
  const live = order.children.filter(isLive);
  const action = order.payment?.action;
  const refunded = order.children.reduce((sum, child) => sum + child.refunded, 0);
  return (
    <>
      <Heading
        title={`Order ${tickets(order)}`}
        note={dayAndTime(city, order.placedAt)}
        children={<StageBadge stage={order.status} />}
      />
      <Reconnecting when={cutOff} />
      {action?.clientSecret && (
        <Authentication
          orderId={order.orderId}
          city={city}
          clientSecret={action.clientSecret}
          until={action.expiresAt}
        />
      )}
      <Debt order={order} city={city} />
      {live.length > 0 && (
        <Journey
          order={order}
          city={city}
          couriers={Object.values(positions).filter((seen) => live.some((child) => child.courierId === seen.courierId))}
        />
      )}
      {order.children.map((child) => (
        <Delivery key={child.childId} child={child} city={city} />
      ))}
      <section class="card" aria-label="Price">
        <Amounts
          city={city}
          rows={
            refunded
              ? [
                  ...price(order),
                  [order.payment?.captured || order.payment?.cashTaken ? "Refunded" : "Not charged", -refunded],
                  ["You pay", order.total - refunded, "total"],
                ]
              : price(order)
          }
        />
      </section>
      {live.length > 1 && (
        <Opens
          label="Cancel the whole order"
          class="danger outline"
          children={(close) => <CancelDialog id={order.orderId} city={city} close={close} />}
        />
      )}
      {live.length === 0 && <OrderAgain order={order} city={city} />}
      <small>Support knows it as {order.orderId}.</small>
    </>
  );
}

/** Puts the order's items back in the cart. */
function OrderAgain({ order, city }: { order: Order; city: City }) {
  const basket = useBasket();
  const [, navigate] = useLocation();
  const unpaid = order.children.every((child) => child.ending === "unpaid");
  function refill() {
    const lines = order.children.flatMap(({ restaurantId, lines }) =>
      lines.map(({ itemId, options, note, quantity, name }) => ({
        restaurantId,
        itemId,
        options,
        note,
        quantity,
        name,
      })),
    );
    basket.setLines(lines.reduce((all, line) => withMore(all, line, line.quantity), basket.lines));
    if (unpaid) basket.setExtras({ coupon: order.coupon ?? "", tip: order.tip, allOrNothing: !!order.allOrNothing });
    navigate("/cart");
  }
  return basket.city.id === city.id ? (
    <button
      class={unpaid ? "primary large" : ""}
      onClick={refill}
      children={unpaid ? "Try another card" : "Order again"}
    />
  ) : null;
}

function Journey({ order, city, couriers }: { order: Order; city: City; couriers: CourierPosition[] }) {
  const ids = [...new Set(order.children.map((child) => child.restaurantId))];
  const shops = useQueries({ queries: ids.map(premises) }).flatMap((shop) => shop.data ?? []);
  const places: Pin[] = shops.map((shop) => ({ ...shop, look: "shop", label: shop.name, named: true }));
  if (order.address) places.push({ ...order.address, id: "door", look: "door", label: "You", named: true });
  const riders = couriers.map((seen) => ({
    ...seen,
    id: `courier ${seen.courierId}`,
    look: "courier DELIVERING",
    label: courierName(seen.courierId),
  }));
  return (
    <CityMap
      cityId={city.id}
      label="Map of your order"
      pins={[...places, ...riders]}
      view={{ key: String(places.length), places }}
    />
  );
}

const steps: Partial<Record<Child["state"], [done: number, text: string]>> = {
  CREATED: [0, "Waiting for your payment"],
  PENDING_ACCEPT: [1, "Waiting for the shop to accept"],
  ACCEPTED: [2, "Accepted"],
  COOKING: [2, "Being prepared"],
  READY: [3, "Ready for its courier"],
  COLLECTED: [4, "On its way"],
  DELIVERED: [5, "Delivered"],
};

const endings: Record<string, string> = {
  unpaid: "The payment did not go through",
  rejected: "The shop could not take it",
  unanswered: "The shop did not answer in time",
  restaurant: "The shop had to cancel",
  platform: "We had to cancel it",
  lost: "It never arrived",
};

function Delivery({ child, city }: { child: Child; city: City }) {
  const atDoor = child.cause === "refused" ? "It was refused at the door" : "Nobody was at the door";
  const own = child.state === "CANCELLED" ? "You cancelled it" : atDoor;
  const [done, text] = steps[child.state] ?? [undefined, endings[child.ending ?? ""] ?? own];
  return (
    <section class="card stack tight" aria-label={`Delivery ${child.seq}`}>
      <div class="row between">
        <h2>
          <bdi>{child.restaurantName}</bdi> <small>{ticket(child)}</small>
        </h2>
        {isLive(child) && !child.doorWaitUntil && child.etaRangeMinutes && (
          <strong class="eta">{etaRange(child.etaRangeMinutes)}</strong>
        )}
      </div>
      {done !== undefined && (
        <div class="steps" aria-hidden="true">
          {[1, 2, 3, 4, 5].map((step) => (
            <span key={step} class={step <= done ? "done" : ""} />
          ))}
        </div>
      )}
      <p role="status">
        <strong>{child.doorWaitUntil ? "Your courier is at the door" : text}</strong>
        {(child.ending === "rejected" || child.ending === "restaurant") && child.reason && `: ${spelt(child.reason)}`}
        {done !== undefined && child.courierId && ` · ${courierName(child.courierId)}`}
        {child.refunded > 0 &&
          ` · ${child.refunded === child.total ? "you pay nothing for it" : `${money(city, child.refunded)} refunded`}`}
      </p>
      {child.doorWaitUntil && (
        <p class="notice warn">
          <span>
            Please come within <Countdown until={child.doorWaitUntil} urgentSeconds={60} />. After that the courier may
            leave, and you may still be charged.
          </span>
        </p>
      )}
      {child.handoverCode && (
        <p class="notice">
          <span>
            Give the courier the code <strong>{child.handoverCode}</strong> once you have the food, and not before.
          </span>
        </p>
      )}
      {isLive(child) && !!child.cash && (
        <p class="notice" children={`Have ${money(city, child.cash)} ready in cash for its courier.`} />
      )}
      <div class="row between bottom">
        <Lines part={child} />
        {isLive(child) && (
          <Opens
            label="Cancel"
            class="small"
            children={(close) => <CancelDialog id={child.childId} city={city} close={close} />}
          />
        )}
      </div>
    </section>
  );
}
