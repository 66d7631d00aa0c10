import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/preact-query";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { at, reply, type City, type Shop } from "../lib/api";
import { count } from "../lib/format";
import { useWrite } from "../lib/queries";
import { useSession } from "../lib/session";
import { Opens, WriteDialog } from "../ui/Dialog";
import { Action } from "../ui/Form";
import { PauseDialog, Standing } from "../ui/Shop";
import { Empty, Loaded, Trouble } from "../ui/States";

export function Restaurants({ city }: { city: City }) {
  const { api } = useSession();
  const [q, setQ] = useState("");
  const cityPaused = !!useQuery({
    queryKey: ["pause", city.id],
    queryFn: () => reply(api.GET("/cities/{id}/pause", at(city.id))),
  }).data?.paused;
  const shops = useInfiniteQuery({
    queryKey: ["restaurants", city.id, q],
    queryFn: ({ pageParam }) =>
      reply(
        api.GET("/cities/{id}/restaurants", { params: { path: { id: city.id }, query: { q, cursor: pageParam } } }),
      ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    placeholderData: keepPreviousData,
    refetchInterval: 5000,
  });
  const verb = cityPaused ? "Resume" : "Pause";
  return (
    <>
      <div class="row between">
        <input
          type="search"
          aria-label="Find a restaurant"
          placeholder="Find by name or id"
          value={q}
          onInput={(event) => setQ(event.currentTarget.value)}
        />
        <Opens label={`${verb} the whole city`} class={cityPaused ? "primary" : "danger outline"}>
          {(close) => (
            <WriteDialog
              title={`${verb} ${city.name}?`}
              confirm={verb}
              danger={!cityPaused}
              close={close}
              write={(api) => api.PUT("/cities/{id}/pause", { ...at(city.id), body: { paused: !cityPaused } })}
            >
              <p>
                {cityPaused
                  ? "Its restaurants take orders again, unless they have a pause of their own."
                  : "Nobody can order until you resume it. Orders under way go on."}
              </p>
            </WriteDialog>
          )}
        </Opens>
      </div>
      <Loaded query={shops}>
        {({ pages }) =>
          pages[0]?.restaurants.length ? (
            <table class="card rows">
              <thead>
                <tr>
                  <th>Restaurant</th>
                  <th>Standing</th>
                  <th>On its tablet</th>
                  <th aria-label="Actions" />
                </tr>
              </thead>
              <tbody>
                {pages.flatMap((page) =>
                  page.restaurants.map((shop) => <Row key={shop.id} shop={shop} cityPaused={cityPaused} />),
                )}
              </tbody>
            </table>
          ) : (
            <Empty title={q ? "No restaurant matches" : "No restaurants yet"}>
              {!q && "Add them with tiffin import, or through the API."}
            </Empty>
          )
        }
      </Loaded>
      {shops.hasNextPage && (
        <Action busy={shops.isFetchingNextPage} act={shops.fetchNextPage} children="More restaurants" />
      )}
    </>
  );
}

function Row({ shop, cityPaused }: { shop: Shop; cityPaused: boolean }) {
  const resume = useWrite((api) => api.PUT("/restaurants/{id}/pause", { ...at(shop.id), body: { paused: false } }));
  return (
    <tr>
      <td>
        <strong>{shop.name}</strong>
        <small>{shop.id}</small>
      </td>
      <td>
        <Standing shop={shop} />
      </td>
      <td>
        <Link href={`/orders?by=restaurantId&id=${shop.id}&kind=all`}>{count(shop.liveChildren, "order")}</Link>
      </td>
      <td class="amount">
        {!cityPaused &&
          (shop.paused ? (
            <Action class="primary small" busy={resume.isPending} act={resume.mutate} children="Resume" />
          ) : (
            <Opens label="Pause" class="small" children={(close) => <PauseDialog shop={shop} close={close} />} />
          ))}
        <Trouble error={resume.error} />
      </td>
    </tr>
  );
}
