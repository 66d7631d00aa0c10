// What was ordered, from whom and for how much.
import { useQuery } from "@tanstack/preact-query";
import type { Child, City, Item, Part, Sums } from "../lib/api";
import { money } from "../lib/format";
import { premises } from "../lib/queries";

export function ShopName({ id }: { id: string }) {
  return <bdi>{useQuery(premises(id)).data?.name ?? id}</bdi>;
}

/** The names of the choices made. A cart has only their ids. */
export function chosen(item: Item | undefined, options: Record<string, string[]>): string {
  const name = (group: string, id: string) =>
    item?.options?.find((each) => each.id === group)?.choices.find((choice) => choice.id === id)?.name ?? id;
  return Object.entries(options)
    .flatMap(([group, ids]) => ids.map((id) => name(group, id)))
    .join(", ");
}

type Shortages = Pick<Child, "unavailableLines" | "availableQuantities">;

/** A child's lines, with their prices if there is a city. */
export function Lines({ part, city }: { part: Part & Shortages; city?: City }) {
  return (
    <ul class="lines">
      {part.lines.map((line) => {
        const missing = part.unavailableLines?.includes(line.line);
        const quantity = part.availableQuantities?.find((each) => each.line === line.line)?.quantity ?? line.quantity;
        const options = line.choices.map((choice) => choice.name).join(", ");
        return (
          <li key={line.line}>
            <b>{quantity}×</b>
            <span>
              {missing ? <s>{line.name}</s> : line.name}
              {missing && <small>Not available, and refunded</small>}
              {quantity < line.quantity && <small>{line.quantity - quantity} more not available, and refunded</small>}
              {options && <small>{options}</small>}
              {line.note && <small class="note">“{line.note}”</small>}
            </span>
            {city && <span class="amount">{money(city, quantity * line.unitPrice)}</span>}
          </li>
        );
      })}
    </ul>
  );
}

export type Amount = [label: string, minor: number | undefined, always?: "always" | "total"];

/** Rows of money. Those that are 0 are left out, unless they say otherwise. */
export function Amounts({ city, rows }: { city: City; rows: Amount[] }) {
  return (
    <dl class="amounts">
      {rows
        .filter(([, minor, kept]) => minor || kept)
        .map(([label, minor, kept]) => (
          <div key={label} class={kept}>
            <dt>{label}</dt>
            <dd>{money(city, minor ?? 0)}</dd>
          </div>
        ))}
    </dl>
  );
}

export function price({ subtotal, discount, tax, fee, tip, total }: Sums): Amount[] {
  const taxIncluded = total === subtotal - discount + fee + tip;
  return [
    ["Items", subtotal, "always"],
    ["Discount", -discount],
    [taxIncluded ? "Tax, included" : "Tax", tax],
    ["Delivery", fee],
    ["Tip", tip],
    ["Total", total, "total"],
  ];
}
