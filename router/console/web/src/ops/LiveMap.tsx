import { useQuery } from "@tanstack/preact-query";
import { useRef, useState } from "preact/hooks";
import { reply, type City, type Place } from "../lib/api";
import { count, time } from "../lib/format";
import { useBoundary } from "../lib/queries";
import { useSession } from "../lib/session";
import { centreOf, CityMap, type Pin } from "../ui/CityMap";
import { Loaded } from "../ui/States";

const mostShops = 1000;
const mostNamed = 12;
const statuses = { AVAILABLE: "free", OFFERED: "with an offer", DELIVERING: "on a job" };

export function LiveMap({ city }: { city: City }) {
  const { api } = useSession();
  const boundary = useBoundary(city.id).data;
  const centre = useRef<Place>();
  const [wholeCity, showWholeCity] = useState(true);
  const path = { id: city.id };
  const shops = useQuery({
    queryKey: ["shops", city.id],
    queryFn: () => reply(api.GET("/cities/{id}/restaurants", { params: { path, query: { limit: mostShops } } })),
    refetchInterval: 15_000,
  }).data;
  const live = useQuery({
    queryKey: ["map", city.id],
    queryFn: () =>
      reply(api.GET("/cities/{id}/map", { params: { path, query: centre.current ?? centreOf(boundary!) } })),
    enabled: !!boundary,
    refetchInterval: 1000,
  });
  const restaurants = shops?.restaurants ?? [];

  return (
    <Loaded query={live}>
      {({ couriers, demand, since }) => {
        const most = Math.max(3, ...demand.map((cell) => cell.orders));
        const pins: Pin[] = [
          ...restaurants.map((shop) => ({
            ...shop,
            look: shop.open ? "shop" : "shop closed",
            label: shop.name + (shop.paused ? " (paused)" : ""),
            named: restaurants.length <= mostNamed,
          })),
          ...couriers.map((courier) => ({
            ...courier,
            id: `courier ${courier.id}`,
            look: `courier ${courier.status}`,
            label: courier.name,
          })),
        ];
        return (
          <div class="live-map">
            <CityMap
              cityId={city.id}
              label={`Map of ${city.name}`}
              pins={pins}
              patches={demand.map((cell) => ({
                corners: cell.corners,
                weight: cell.orders / most,
                label: `${count(cell.orders, "order")} since ${time(city, since)}`,
              }))}
              view={{
                key: `${wholeCity} ${!!shops}`,
                places: wholeCity ? [] : [...restaurants, ...couriers, ...demand.flatMap((cell) => cell.corners)],
              }}
              onMove={(place) => (centre.current = place)}
            >
              <button class="small on-map" onClick={() => showWholeCity(!wholeCity)}>
                {wholeCity ? "Where the orders are" : "Whole city"}
              </button>
            </CityMap>
            <ul class="key">
              <li>
                <span class="dot shop" /> {shops?.nextCursor ? "the first " : ""}
                {count(restaurants.length, "shop")}
              </li>
              {Object.entries(statuses).map(([status, meaning]) => (
                <li key={status}>
                  <span class={`dot courier ${status}`} />{" "}
                  {couriers.filter((courier) => courier.status === status).length} {meaning}
                </li>
              ))}
              <li>
                <span class="hexagon" /> orders by H3 cell
              </li>
            </ul>
          </div>
        );
      }}
    </Loaded>
  );
}
