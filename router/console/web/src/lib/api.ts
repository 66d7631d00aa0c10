// The typed client. Every path, body and reply comes from /openapi.json.
import createClient from "openapi-fetch";
import type { components, paths } from "../../generated/api";
import { heardTime } from "./clock";

type Schemas = components["schemas"];
export type AuditEvent = Schemas["AuditEvent"];
export type Cell = Schemas["Cell"];
export type Child = Schemas["Child"];
export type City = Schemas["City"];
export type Courier = Schemas["Courier"];
export type CourierPosition = Schemas["CourierPosition"];
export type Item = Schemas["Item"];
export type Listing = Schemas["Listing"];
export type Offer = Schemas["Offer"];
export type Order = Schemas["Order"];
export type Part = Schemas["Part"];
export type Problem = Schemas["Problem"];
export type Quote = Schemas["Quote"];
export type Rules = Schemas["Rules"];
export type Shop = Schemas["Shop"];
export type Traffic = Schemas["Traffic"];
export type Place = { lat: number; lng: number };
export type Sums = Pick<Order, "subtotal" | "discount" | "tax" | "fee" | "tip" | "total">;

export type Api = ReturnType<typeof connect>;

/** A router gives up on a city well before this, so a longer silence is the network's. */
const patienceMs = 15_000;

/** An answer that is not a success. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly problem: Partial<Problem>,
  ) {
    super(problem.detail ?? `The server answered ${status}.`);
  }
}

export function connect(token?: string, idempotencyKey?: string) {
  return createClient<paths>({
    baseUrl: location.origin,
    headers: { Authorization: token && `Bearer ${token}`, "Idempotency-Key": idempotencyKey },
    fetch: send,
  });
}

export const anyone = connect();

/** Returns a successful response, and throws for any other. */
export async function send(request: Request): Promise<Response> {
  const response = await fetch(request, { signal: AbortSignal.timeout(patienceMs) });
  if (request.method !== "GET") heardTime(response); // a read may come from a cache
  if (!response.ok) throw new Refusal(response.status, await response.json().catch(() => ({})));
  return response;
}

/** The body of a call's reply. `send` has thrown for anything else. */
export async function reply<Body>(call: Promise<{ data?: Body }>): Promise<Body> {
  return (await call).data as Body;
}

/** The parameters of the many routes whose path has only an id. */
export const at = (id: string) => ({ params: { path: { id } } });

/** Whether trying again may help. If so, a write may or may not have been applied. */
export function passes(error: unknown): boolean {
  if (error instanceof Refusal) return error.status >= 502 || error.status === 429 || error.status === 408;
  return error instanceof TypeError || error instanceof DOMException;
}

export const codeOf = (error: unknown) => (error instanceof Refusal ? error.problem.code : undefined);

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
