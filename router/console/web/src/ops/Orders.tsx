// Tables of orders, from every city.
import { useInfiniteQuery, useQuery } from "@tanstack/preact-query";
import { Link } from "wouter-preact";
import { reply, type Api, type Order } from "../lib/api";
import { useNow } from "../lib/clock";
import { duration, money, tickets, words } from "../lib/format";
import { homeOf } from "../lib/orders";
import { useSession } from "../lib/session";
import { cityOf, useSite } from "../lib/site";
import { Badge, StageBadge } from "../ui/Badge";
import { Action } from "../ui/Form";
import { ShopName } from "../ui/Goods";
import { Empty, Loaded } from "../ui/States";
import { waitName } from "./waits";

export interface Search {
  city?: string;
  customerId?: string;
  restaurantId?: string;
  courierId?: string;
  stuck?: boolean;
  flagged?: boolean;
  live?: boolean;
  ticket?: string;
}

const pageSize = 50;
const mostEmptyPages = 5;
const pollEveryMs = 2000;
const restPerSearch = 30;

/** A search in a large city may give empty pages before its results. Any replica may answer, so an election does not stall the board. */
async function find(api: Api, search: Search, limit: number, cursor?: string) {
  for (let pages = 1; ; pages++) {
    const page = await reply(
      api.GET("/support/orders", { params: { query: { ...search, limit, cursor, stale: true } } }),
    );
    if (page.orders.length || !page.nextCursor || pages === mostEmptyPages) return page;
    cursor = page.nextCursor;
  }
}

/** Stuck orders, then flagged ones, then the newest that are live. */
export function LiveOrders({ city, most = pageSize }: { city?: string; most?: number }) {
  const { api } = useSession();
  const board = useQuery({
    queryKey: ["board", city, most],
    queryFn: () => Promise.all([{ flagged: true }, { live: true }].map((kind) => find(api, { ...kind, city }, most))),
    refetchInterval: pollEveryMs,
  });
  // Finding these means reading every live order, so a large city is asked less often.
  const stuck = useQuery({
    queryKey: ["stuck", city, most],
    async queryFn() {
      const began = performance.now();
      return { page: await find(api, { stuck: true, city }, most), tookMs: performance.now() - began };
    },
    refetchInterval: ({ state }) => Math.max(pollEveryMs, restPerSearch * (state.data?.tookMs ?? 0)),
  }).data;
  const pages = [...(stuck ? [stuck.page] : []), ...(board.data ?? [])];
  return (
    <Loaded query={board}>
      {() => (
        <>
          <Table pages={pages} none="No order is live" />
          {pages.some((page) => page.nextCursor) && <p class="quiet">There are more. A search gives them all.</p>}
        </>
      )}
    </Loaded>
  );
}

export function FoundOrders({ search }: { search: Search }) {
  const { api } = useSession();
  const found = useInfiniteQuery({
    queryKey: ["search", search],
    queryFn: ({ pageParam }) => find(api, search, pageSize, pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
  });
  return (
    <Loaded query={found}>
      {({ pages }) => (
        <>
          <Table pages={pages} none={found.hasNextPage ? "Nothing so far" : "No order matches"} />
          {found.hasNextPage && (
            <Action busy={found.isFetchingNextPage} act={found.fetchNextPage} children="Older orders" />
          )}
        </>
      )}
    </Loaded>
  );
}

function Table({ pages, none }: { pages: { orders: Order[]; unreachableCities: string[] }[]; none: string }) {
  const site = useSite();
  const orders = [...new Map(pages.flatMap((page) => page.orders).map((order) => [order.orderId, order])).values()];
  const missing = [...new Set(pages.flatMap((page) => page.unreachableCities))].map((id) => cityOf(site, id).name);
  return (
    <>
      {missing.length > 0 && (
        <p class="notice warn" role="status">
          The orders of {missing.join(", ")} are missing, for want of an answer.
        </p>
      )}
      {orders.length === 0 ? (
        <Empty title={none} />
      ) : (
        <table class="card rows orders">
          <thead>
            <tr>
              <th>Order</th>
              <th>Deliveries</th>
              <th>Waiting for</th>
              <th class="amount">Age</th>
              <th class="amount">Total</th>
            </tr>
          </thead>
          <tbody>
            {orders.map((order) => (
              <Row key={order.orderId} order={order} />
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}

function Row({ order }: { order: Order }) {
  const city = cityOf(useSite(), homeOf(order));
  const waits = order.waitingFor ?? [];
  const stuck = waits.some((wait) => wait.stuck);
  const flags = [...new Set(order.children.flatMap((child) => child.flags))];
  return (
    <tr class={stuck ? "stuck" : flags.length ? "flagged" : ""}>
      <td>
        <Link href={`/orders/${order.orderId}`} class="id">
          {order.orderId}
        </Link>
        <small>
          {tickets(order)} · {city.name} · {order.customerId}
        </small>
      </td>
      <td>
        {order.children.map((child) => (
          <div key={child.childId} class="delivery">
            <StageBadge stage={child.state} /> <ShopName id={child.restaurantId} />
          </div>
        ))}
      </td>
      <td>
        <div class="row">
          {stuck && <Badge tone="bad">Stuck</Badge>}
          {flags.map((flag) => (
            <Badge key={flag} tone="warn" children={words(flag)} />
          ))}
          {[...new Set(waits.map(waitName))].join(", ")}
        </div>
      </td>
      <td class="amount">{duration((useNow() - Date.parse(order.placedAt)) / 1000)}</td>
      <td class="amount">{money(city, order.total)}</td>
    </tr>
  );
}
