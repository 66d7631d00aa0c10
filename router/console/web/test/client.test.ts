import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { at, eventually, home, ok, root, startDemo } from "./demo";

const demo = await startDemo();

test("a client generated from the served description places an order", async () => {
  assert.equal(
    await (await fetch(`${demo.router}/openapi.json`)).text(),
    readFileSync(`${root}/router/openapi/openapi.json`, "utf8"),
  );
  const api = demo.as("customer", "asha");
  const items = [
    { restaurantId: "blr.dosa", itemId: "masala", quantity: 2, options: { spice: ["s2"] } },
    { restaurantId: "blr.odd", itemId: "kulfi", quantity: 1 },
  ];
  const quote = await ok(api.POST("/quotes", { body: { items, address: home } }));
  const order = await ok(
    api.POST("/orders", {
      params: { header: { "Idempotency-Key": "lunch" } },
      body: { quoteId: quote.quoteId, paymentMethodId: "pm_card_visa" },
    }),
  );
  assert.deepEqual([order.status, order.total, order.children.length], ["PENDING_PAYMENT", 37000, 2]);
  await eventually(async () =>
    assert.equal((await ok(api.GET("/orders/{id}", at(order.orderId)))).payment?.authorised, 37000),
  );

  // @ts-expect-error The types know what the server knows: that a cart needs an address.
  const { error } = await api.POST("/quotes", { body: { items } });
  assert.equal(error?.code, "invalid_request");
});
