// Money is in its city's currency and times are in its zone, wherever the reader is.
import type { City } from "./api";

const toMajor = (city: City, minor: number) => minor / 10 ** city.currencyDigits;

/** An amount as it stands in a field. */
export const typedOf = (city: City, minor: number) => toMajor(city, minor).toFixed(city.currencyDigits);

/** Reads 2.50 or 2,50. It gives nothing for what might have a separator of thousands in it, such as 1,000. */
export function minorOf(city: City, typed: string): number | undefined {
  const [, whole, mark, fraction = ""] = typed.trim().match(/^(\d{0,12})(?:([.,])(\d*))?$/) ?? [];
  if (whole === undefined || fraction.length > city.currencyDigits || (mark === "," && fraction.length === 3))
    return undefined;
  return Number(whole + fraction.padEnd(city.currencyDigits, "0"));
}

export function money(city: City, minor: number): string {
  const digits = { minimumFractionDigits: city.currencyDigits, maximumFractionDigits: city.currencyDigits };
  return toMajor(city, minor).toLocaleString(city.locale, { style: "currency", currency: city.currency, ...digits });
}

type Moment = string | number;

const inZone = (city: City, at: Moment, options: Intl.DateTimeFormatOptions) =>
  new Date(at).toLocaleString(undefined, { timeZone: city.timezone, ...options });

export const time = (city: City, at: Moment) => inZone(city, at, { timeStyle: "short" });
export const exactTime = (city: City, at: Moment) => inZone(city, at, { timeStyle: "medium", hourCycle: "h23" });
export const dayAndTime = (city: City, at: Moment) => inZone(city, at, { dateStyle: "medium", timeStyle: "short" });

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.max(0, Math.round(seconds))} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

export const distance = (meters: number) =>
  meters < 950 ? `${Math.round(meters / 10) * 10} m` : `${(meters / 1000).toFixed(1)} km`;

export const count = (n: number, one: string, many = `${one}s`) => `${n.toLocaleString()} ${n === 1 ? one : many}`;

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Spells out a code such as FAILED_DELIVERY. */
export const words = (code: string) => capitalised(code.toLowerCase().replaceAll("_", " "));

/** A reason is a code such as out_of_stock, or somebody's own words. */
export const spelt = (reason: string) => (/^[a-z_]+$/.test(reason) ? reason.replaceAll("_", " ") : reason);

/** What a kitchen and a courier call out to each other. */
export const ticket = (child: { ticket: string }) => `#${child.ticket}`;

/** An order goes by its children's tickets. */
export const tickets = (order: { children: { ticket: string }[] }) => order.children.map(ticket).join(", ");

/** A courier's name is not for customers, so they get the slug. */
export const courierName = (id: string) => capitalised(id.slice(id.indexOf(".") + 1).replaceAll("-", " "));

export function etaRange([earliest, latest]: number[]): string {
  if (earliest === 0) return latest! <= 1 ? "any moment" : `within ${latest} min`;
  return earliest === latest ? `about ${latest} min` : `${earliest}–${latest} min`;
}
