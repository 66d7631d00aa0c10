// A real `tiffin demo` of one empty city, with two shops and two couriers added through the generated client.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import createClient from "openapi-fetch";
import type { components, paths } from "../generated/api";

export const root = resolve("../../..");
export const binary = join(root, "bin/tiffin");

/** Bounds every wait. Only a failing test uses it up. */
export const timeoutMs = 30_000;

export const hostile = `<script>alert(1)</script><img src=x onerror=alert(2)>`;
export const home = { lat: 12.9716, lng: 77.5946, text: "12 Lake Road" };

type Role = "customer" | "restaurant" | "courier" | "support" | "operator";

/** Tries until nothing is thrown. */
export async function eventually<Result>(attempt: () => Result | Promise<Result>): Promise<Result> {
  for (const deadline = Date.now() + timeoutMs; ; await setTimeout(25)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export async function ok<Body>(call: Promise<{ data?: Body; error?: unknown; response: Response }>): Promise<Body> {
  const { data, error, response } = await call;
  assert.ok(response.ok, `${response.url}: ${JSON.stringify(error)}`);
  return data as Body;
}

export function run(...args: string[]) {
  const process = spawn(binary, args, { stdio: ["ignore", "ignore", "inherit"] });
  const exit = once(process, "exit");
  return async (signal: NodeJS.Signals = "SIGTERM") => {
    process.kill(signal);
    await exit;
  };
}

export async function startDemo() {
  const dir = mkdtempSync(join(tmpdir(), "tiffin-pages-"));
  const stop = run("demo", "--dir", dir, "--port", "0", "--city", join(root, "configs/examples/blr.toml"));
  after(async () => {
    await stop();
    rmSync(dir, { recursive: true });
  });
  const { router, sandbox }: { router: string; sandbox: string } = await eventually(() =>
    JSON.parse(readFileSync(join(dir, "demo.json"), "utf8")),
  );
  const routerFile = join(dir, "configs/router.toml");
  const token = (role: Role, id: string, ...more: string[]) =>
    execFileSync(binary, ["token", "--config", routerFile, "--role", role, "--sub", id, ...more], {
      encoding: "utf8",
    }).trim();
  const as = (role: Role, id: string) =>
    createClient<paths>({ baseUrl: router, headers: { Authorization: `Bearer ${token(role, id)}` } });
  const [operator, customer] = [as("operator", "olu"), as("customer", "you")];

  async function openShop(id: string, name: string, lat: number, items: components["schemas"]["Item"][]) {
    await ok(
      operator.PUT("/restaurants/{id}", { params: { path: { id } }, body: { name, lat, lng: 77.6, prepSeconds: 5 } }),
    );
    await ok(operator.PUT("/restaurants/{id}/menu", { params: { path: { id } }, body: { items } }));
  }
  const spice = {
    id: "spice",
    name: "Spice",
    min: 1,
    max: 1,
    choices: [
      { id: "s1", name: "Mild", price: 0 },
      { id: "s2", name: "Fiery", price: 500 },
    ],
  };
  await openShop("blr.dosa", "Dosa Corner", 12.975, [
    { id: "masala", name: "Masala dosa", price: 12000, options: [spice] },
    { id: "idli", name: "Idli", price: 8000 },
  ]);
  await openShop("blr.odd", hostile, 12.97, [{ id: "kulfi", name: `Kulfi ${hostile}`, price: 9000 }]);
  for (const [id, name] of [
    ["blr.kiran", "Kiran"],
    ["blr.meena", "Meena"],
  ] as const)
    await ok(operator.PUT("/couriers/{id}", { params: { path: { id } }, body: { name } }));
  await ok(
    operator.PATCH("/cities/{id}/rules", {
      params: { path: { id: "blr" } },
      body: { deliveryFee: 3000, courierPay: 2500, offerSeconds: 120 },
    }),
  );

  return {
    router,
    routerFile,
    token,
    as,
    operator,
    customer,
    /** Orders an idli for ₹110, and returns once its kitchen has it. */
    async orderIdli() {
      const body = {
        items: [{ restaurantId: "blr.dosa", menuVersion: 1, itemId: "idli", quantity: 1 }],
        address: home,
        paymentMethodId: "pm_card_visa",
      };
      const { orderId } = await ok(
        customer.POST("/orders", { params: { header: { "Idempotency-Key": crypto.randomUUID() } }, body }),
      );
      await eventually(async () =>
        assert.equal((await ok(customer.GET("/orders/{id}", at(orderId)))).status, "PLACED"),
      );
      return orderId;
    },
    /** The ticket of an order's first child, as the pages write it. */
    async ticketOf(orderId: string) {
      return `#${(await ok(operator.GET("/orders/{id}", at(orderId)))).children[0]?.ticket}`;
    },
    /** The provider's own books. */
    async payments(orderId = ""): Promise<{ authorised: number; captured: number; refunded: number }[]> {
      return (await (await fetch(`${sandbox}/sandbox/payments${orderId && `?order=${orderId}`}`)).json()).payments;
    },
  };
}

export const at = (id: string) => ({ params: { path: { id } } });
