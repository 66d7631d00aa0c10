import assert from "node:assert/strict";
import { test } from "node:test";
import type { City } from "../src/lib/api";
import { minorOf } from "../src/lib/format";

test("an amount is read exactly, or not at all", () => {
  const cases: [digits: number, typed: string, minor: number | undefined][] = [
    [2, "19.99", 1999],
    [2, " 2,5 ", 250],
    [2, ",5", 50],
    [2, "", 0],
    [2, "1,000", undefined],
    [2, "1.000,50", undefined],
    [2, "-5", undefined],
    [2, "1e9", undefined],
    [0, "500", 500],
    [0, "1.000", undefined],
    [3, "1.250", 1250],
    [3, "1,250", undefined],
  ];
  for (const [currencyDigits, typed, minor] of cases)
    assert.equal(minorOf({ currencyDigits } as City, typed), minor, typed);
});
