import type { ComponentChildren } from "preact";
import type { Child, Order } from "../lib/api";
import { words } from "../lib/format";

export type Tone = "plain" | "good" | "warn" | "bad" | "busy";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

type Stage = Child["state"] | Order["status"];

const looks: Record<Stage, [Tone, string?]> = {
  SCHEDULED: ["plain"],
  PENDING_PAYMENT: ["plain", "Paying"],
  CREATED: ["plain", "Not yet paid"],
  PLACED: ["warn"],
  PENDING_ACCEPT: ["warn", "To accept"],
  IN_PROGRESS: ["busy"],
  ACCEPTED: ["busy"],
  COOKING: ["busy"],
  READY: ["busy"],
  COLLECTED: ["busy", "On its way"],
  DELIVERED: ["good"],
  PARTIALLY_FULFILLED: ["warn", "Partly delivered"],
  REJECTED: ["bad"],
  CANCELLED: ["bad"],
  FAILED_DELIVERY: ["bad", "Not delivered"],
};

/** A child's state or an order's status. */
export function StageBadge({ stage }: { stage: Stage }) {
  const [tone, label = words(stage)] = looks[stage];
  return <Badge tone={tone}>{label}</Badge>;
}
