import assert from "node:assert/strict";
import { test } from "node:test";
import type { Cell } from "../src/lib/api";
import { extended } from "../src/ops/samples";

const cell = (leader: string, placedOrders: number) => ({ leader, placedOrders }) as Cell;

const traffic = (routerId: string, quick: number, slow: number, failures = 0) => ({
  routerId,
  failures,
  replies: quick + slow,
  within: [
    { seconds: 0.01, replies: quick },
    { seconds: 0.11, replies: quick + slow },
  ],
});

test("rates and percentiles are of what has happened between two looks", () => {
  const first = extended(undefined, 100, cell("blr-1", 1000), traffic("a", 5000, 5000, 7));
  assert.deepEqual([first.latest.ordersPerMinute, first.latest.slowMs, first.latest.failures], [null, null, 0]);
  const { latest } = extended(first, 110, cell("blr-1", 1005), traffic("a", 5080, 5020, 9));
  assert.deepEqual(
    [latest.ordersPerMinute, latest.medianMs?.toFixed(2), latest.slowMs?.toFixed(2), latest.failures],
    [30, "6.25", "105.00", 2],
  );
});

test("one router's counts are not taken from another's", () => {
  const { latest } = extended(
    extended(undefined, 100, cell("blr-1", 0), traffic("a", 9, 9, 9)),
    101,
    cell("blr-1", 0),
    traffic("b", 1, 1),
  );
  assert.deepEqual([latest.medianMs, latest.failures], [null, 0]);
});

test("a handover is told even if there was a moment without a leader", () => {
  const vitals = ["blr-1", "", "blr-3", "blr-3"].reduce<ReturnType<typeof extended> | undefined>(
    (before, leader, at) => extended(before, at, cell(leader, 0), traffic("a", 0, 0)),
    undefined,
  );
  assert.deepEqual(vitals?.handover, { at: 2, from: "blr-1", to: "blr-3" });
});
