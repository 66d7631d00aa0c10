import { Link } from "wouter-preact";
import { count, money } from "../lib/format";
import { ShopName } from "../ui/Goods";
import { keyOf, unitsIn, useBasket, withMore } from "./basket";

export function CartBar() {
  const { lines, city } = useBasket();
  if (lines.length === 0) return null;
  const shops = new Set(lines.map((line) => line.restaurantId)).size;
  const sum = lines.reduce((sum, line) => sum + line.quantity * line.shown.price, 0);
  return (
    <div class="dock">
      <Link href="/cart" class="button primary large spread">
        <span>
          View cart · {count(unitsIn(lines), "item")}
          {shops > 1 && `, ${shops} shops`}
        </span>
        <span>{money(city, sum)}</span>
      </Link>
    </div>
  );
}

export function CartLines() {
  const { lines, setLines, city } = useBasket();
  return (
    <ul class="card list">
      {lines
        .toSorted((a, b) => a.restaurantId.localeCompare(b.restaurantId))
        .map((line) => (
          <li key={keyOf(line)} class="item">
            <span class="grow">
              <strong>{line.shown.name}</strong>
              <small>
                <ShopName id={line.restaurantId} /> · {[money(city, line.shown.price), line.shown.choices, line.note].filter(Boolean).join(" · ")}
              </small>
            </span>
            <span class="stepper">
              <button aria-label={`One fewer ${line.shown.name}`} onClick={() => setLines(withMore(lines, line, -1))} children="−" />
              <output>{line.quantity}</output>
              <button aria-label={`One more ${line.shown.name}`} onClick={() => setLines(withMore(lines, line, 1))} children="+" />
            </span>
          </li>
        ))}
    </ul>
  );
}
