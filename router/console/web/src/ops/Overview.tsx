import { Link } from "wouter-preact";
import type { City } from "../lib/api";
import { useSite } from "../lib/site";
import { CityChoice } from "../ui/CityChoice";
import { Heading, useTitle } from "../ui/Frame";
import { CellCard } from "./CellCard";
import { LiveMap } from "./LiveMap";
import { LiveOrders } from "./Orders";

/** The pause between two polls of a cell. It grows with the number of cities, which bounds the total rate. */
const pollEveryMs = (cities: number) => Math.max(1000, 250 * cities);

export function Overview({ cities, watched, watch }: { cities: City[]; watched: City; watch(id: string): void }) {
  return (
    <>
      {useSite().demo ? <Welcome /> : <Heading title="Overview" />}
      <div class="overview">
        <div class="stack">
          {cities.map((city) => (
            <CellCard key={city.id} city={city} everyMs={pollEveryMs(cities.length)} />
          ))}
        </div>
        <section class="card stack tight beside">
          <div class="row between">
            <h2>Right now in {watched.name}</h2>
            <CityChoice cities={cities} city={watched} choose={watch} />
          </div>
          <LiveMap key={watched.id} city={watched} />
        </section>
      </div>
      <section class="stack tight">
        <div class="row between">
          <h2>Live orders</h2>
          <Link href="/orders">Search all orders</Link>
        </div>
        <LiveOrders most={8} />
      </section>
    </>
  );
}

const parts = [
  ["customer", "Order something", "one cart, several shops"],
  ["kitchen", "Run a kitchen", "accept and cook"],
  ["courier", "Be a courier", "collect and deliver"],
];

function Welcome() {
  useTitle("Overview");
  return (
    <section class="welcome">
      <div>
        <h1>Food delivery that survives losing a server</h1>
        <p class="quiet">
          Each city keeps its orders on three nodes. Kill the one that leads: another takes over, and no order is lost
          or paid twice. To take one order all the way yourself, open all three parts.
        </p>
      </div>
      <div class="parts">
        {parts.map(([path, title, note]) => (
          <a key={path} href={`/console/${path}`} target={`tiffin-${path}`}>
            <strong>{title} ↗</strong>
            <small>{note}</small>
          </a>
        ))}
      </div>
    </section>
  );
}
