import { useQueries } from "@tanstack/preact-query";
import { Link } from "wouter-preact";
import type { Item } from "../lib/api";
import { count, money } from "../lib/format";
import { menu, restaurant } from "../lib/queries";
import { Badge } from "../ui/Badge";
import { chosen } from "../ui/Goods";
import { keyOf, unitsIn, useBasket, withMore, type CartLine } from "./basket";

/** Returns nothing if one of the line's choices has left the menu. */
function priceOf(item: Item, line: CartLine): number | undefined {
  const extras = Object.entries(line.options).flatMap(([group, ids]) =>
    ids.map((id) => item.options?.find((each) => each.id === group)?.choices.find((choice) => choice.id === id)),
  );
  return extras.every((choice) => !!choice)
    ? extras.reduce((sum, choice) => sum + choice.price, item.price)
    : undefined;
}

/** The cart's lines as the menus have them now. The price that is charged comes from the quote. */
function useCurrentLines() {
  const { lines } = useBasket();
  const shops = useQueries({ queries: [...new Set(lines.map((line) => line.restaurantId))].map(restaurant) }).flatMap(
    (shop) => shop.data ?? [],
  );
  const menus = useQueries({ queries: shops.map((shop) => menu(shop.id, shop.menuVersion)) }).flatMap(
    (read) => read.data ?? [],
  );
  return lines.map((line) => {
    const shop = shops.find(({ id }) => id === line.restaurantId);
    const items = menus.find(({ restaurantId }) => restaurantId === line.restaurantId)?.items;
    const item = items?.find(({ id }) => id === line.itemId);
    const price = item && priceOf(item, line);
    const hitch =
      (items && price === undefined && "No longer on the menu") ||
      (shop?.unavailableItems.includes(line.itemId) && "Sold out") ||
      (shop?.orderable === false && "Not taking orders");
    return { line, shop, item, price, hitch };
  });
}

export function CartBar() {
  const { lines, city } = useBasket();
  const sum = useCurrentLines().reduce((sum, { line, price = NaN }) => sum + line.quantity * price, 0);
  if (lines.length === 0) return null;
  const shops = new Set(lines.map((line) => line.restaurantId)).size;
  return (
    <div class="dock">
      <Link href="/cart" class="button primary large spread">
        <span>
          View cart · {count(unitsIn(lines), "item")}
          {shops > 1 && `, ${shops} shops`}
        </span>
        <span>{!isNaN(sum) && money(city, sum)}</span>
      </Link>
    </div>
  );
}

export function CartLines() {
  const { lines, setLines, city } = useBasket();
  return (
    <ul class="card list">
      {useCurrentLines()
        .toSorted((a, b) => a.line.restaurantId.localeCompare(b.line.restaurantId))
        .map(({ line, shop, item, price, hitch }) => (
          <li key={keyOf(line)} class="item">
            <span class="grow">
              <strong>{item?.name ?? line.name}</strong> {hitch && <Badge tone="bad">{hitch}</Badge>}
              <small>
                <bdi>{shop?.name}</bdi> ·{" "}
                {[price !== undefined && money(city, price), item && chosen(item, line.options), line.note]
                  .filter(Boolean)
                  .join(" · ")}
              </small>
            </span>
            {hitch ? (
              <button
                aria-label={`Remove ${line.name}`}
                onClick={() => setLines(withMore(lines, line, -line.quantity))}
                children="Remove"
              />
            ) : (
              <span class="stepper">
                <button
                  aria-label={`One fewer ${line.name}`}
                  onClick={() => setLines(withMore(lines, line, -1))}
                  children="−"
                />
                <output>{line.quantity}</output>
                <button
                  aria-label={`One more ${line.name}`}
                  onClick={() => setLines(withMore(lines, line, 1))}
                  children="+"
                />
              </span>
            )}
          </li>
        ))}
    </ul>
  );
}
