// The customer's address and cart. They live in the browser until they are ordered.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { City, Place } from "../lib/api";

export interface Address extends Place {
  text: string;
  name: string;
  phone: string;
  instructions: string;
}

export interface CartLine {
  restaurantId: string;
  itemId: string;
  options: Record<string, string[]>;
  note: string;
  quantity: number;
  name: string; // for when the menu no longer has it
}

/** What the customer has typed beside the lines. */
export const noExtras = { coupon: "", tip: 0, allOrNothing: false };
export type Extras = typeof noExtras;

export interface Basket {
  city: City;
  address: Address;
  moveTo(city: City, address: Address): void;
  lines: CartLine[];
  setLines(lines: CartLine[]): void;
  extras: Extras;
  setExtras(extras: Extras): void;
}

export const BasketContext = createContext<Basket>(null!);
export const useBasket = () => useContext(BasketContext);

export const keyOf = ({ restaurantId, itemId, options, note }: CartLine) =>
  JSON.stringify([restaurantId, itemId, options, note]);

/** Returns the lines with the quantity of one of them changed. */
export function withMore(lines: CartLine[], line: CartLine, more: number): CartLine[] {
  const isIt = (other: CartLine) => keyOf(other) === keyOf(line);
  const all = lines.some(isIt) ? lines : [...lines, { ...line, quantity: 0 }];
  return all
    .map((each) => (isIt(each) ? { ...each, quantity: each.quantity + more } : each))
    .filter((each) => each.quantity > 0);
}

export const unitsIn = (lines: CartLine[]) => lines.reduce((sum, line) => sum + line.quantity, 0);
