import { useInfiniteQuery } from "@tanstack/preact-query";
import { Link } from "wouter-preact";
import { reply } from "../lib/api";
import { dayAndTime, money } from "../lib/format";
import { useSession } from "../lib/session";
import { StageBadge } from "../ui/Badge";
import { Action } from "../ui/Form";
import { Heading } from "../ui/Frame";
import { ShopName } from "../ui/Goods";
import { Empty, Loaded } from "../ui/States";
import { useBasket } from "./basket";

export function MyOrders() {
  const { api } = useSession();
  const { city } = useBasket();
  const mine = useInfiniteQuery({
    queryKey: ["orders", city.id],
    queryFn: ({ pageParam }) => reply(api.GET("/orders", { params: { query: { city: city.id, cursor: pageParam } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    refetchInterval: 10_000,
  });
  return (
    <>
      <Heading title="Your orders" note={`In ${city.name}.`} />
      <Loaded query={mine}>
        {({ pages }) => {
          const orders = pages.flatMap((page) => page.orders);
          if (orders.length === 0)
            return <Empty title="None yet" children={<Link href="/">See the shops near you</Link>} />;
          return (
            <ul class="card list">
              {orders.map((order) => (
                <li key={order.orderId}>
                  <Link href={`/orders/${order.orderId}`} class="shop-row">
                    <span class="grow">
                      <strong>
                        {[...new Set(order.children.map((child) => child.restaurantId))].map((id, i) => [
                          i ? ", " : "",
                          <ShopName key={id} id={id} />,
                        ])}
                      </strong>
                      <small>
                        {dayAndTime(city, order.placedAt)} · {money(city, order.total)}
                      </small>
                    </span>
                    <StageBadge stage={order.status} />
                  </Link>
                </li>
              ))}
            </ul>
          );
        }}
      </Loaded>
      {mine.hasNextPage && <Action busy={mine.isFetchingNextPage} act={mine.fetchNextPage} children="Older orders" />}
    </>
  );
}
