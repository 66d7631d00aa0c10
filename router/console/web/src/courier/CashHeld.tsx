import type { City, Courier } from "../lib/api";
import { money } from "../lib/format";

/** What the courier has to hand in, and how much they may hold. */
export function CashHeld({ cash, city }: { cash: Courier["cash"]; city: City }) {
  if (!cash?.owed) return null;
  return (
    <section class="card stack tight" aria-label="Cash">
      <h2>You have {money(city, cash.owed)} to hand in</h2>
      <p class="quiet">
        Your pay and tips have been taken off.
        {cash.limit > 0 && ` You get no cash job that would bring it above ${money(city, cash.limit)}.`}
      </p>
    </section>
  );
}
