// A cell's figures are counters and gauges. Their history is kept here, for as long as the page is open.
import type { Cell, Traffic } from "../lib/api";

export const shownSeconds = 120;
const orderWindowSeconds = 30;
const leastWindowSeconds = 5; // in less, one order more or fewer swings the rate wildly
const replyWindowSeconds = 10;

export interface Sample {
  at: number; // in seconds
  cell: Cell;
  traffic: Traffic;
  ordersPerMinute: number | null;
  medianMs: number | null;
  slowMs: number | null;
  failures: number; // in the time that is shown
}

export interface Vitals {
  samples: Sample[];
  latest: Sample;
  handover?: { at: number; from: string; to: string };
  leader: string; // the last that was known
}

export function extended(before: Vitals | undefined, now: number, cell: Cell, traffic: Traffic): Vitals {
  const kept = before?.samples.filter((sample) => sample.at > now - shownSeconds && sample.at < now) ?? [];
  const since = (seconds: number, samples: Sample[]) =>
    samples.findLast((sample) => sample.at <= now - seconds) ?? samples[0];
  const counted = kept.filter((sample) => sample.traffic.routerId === traffic.routerId);
  const [orders, replies] = [since(orderWindowSeconds, kept), since(replyWindowSeconds, counted)];
  const latest: Sample = {
    at: now,
    cell,
    traffic,
    ordersPerMinute:
      orders && now - orders.at >= leastWindowSeconds
        ? (Math.max(0, cell.placedOrders - orders.cell.placedOrders) * 60) / (now - orders.at)
        : null,
    medianMs: replies ? percentileMs(replies.traffic, traffic, 0.5) : null,
    slowMs: replies ? percentileMs(replies.traffic, traffic, 0.99) : null,
    failures: traffic.failures - (counted[0]?.traffic ?? traffic).failures,
  };
  const changed = before?.leader && cell.leader && before.leader !== cell.leader;
  return {
    samples: [...kept, latest],
    latest,
    leader: cell.leader || (before?.leader ?? ""),
    handover: changed ? { at: now, from: before.leader, to: cell.leader } : before?.handover,
  };
}

/** A latency percentile of the replies between two samples. Replies are taken to be evenly spread within a bucket. */
function percentileMs(earlier: Traffic, later: Traffic, share: number): number | null {
  const rank = share * (later.replies - earlier.replies);
  if (rank === 0) return null;
  let below = { seconds: 0, replies: 0 };
  for (const [i, bucket] of later.within.entries()) {
    const replies = bucket.replies - (earlier.within[i]?.replies ?? 0);
    if (replies >= rank)
      return (
        1000 * (below.seconds + ((bucket.seconds - below.seconds) * (rank - below.replies)) / (replies - below.replies))
      );
    below = { seconds: bucket.seconds, replies };
  }
  return 1000 * below.seconds;
}
