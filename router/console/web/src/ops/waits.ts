import type { Order } from "../lib/api";

export type Wait = NonNullable<Order["waitingFor"]>[number];

const names: Record<string, string> = {
  start: "its scheduled time",
  provider: "the payment provider",
  authentication: "3-D Secure",
  refund: "a refund to arrive",
  debt: "a debt to be settled",
  repayment: "a repayment",
  support: "support, after a restore",
  acceptance: "the kitchen's answer",
  food: "the food",
  courier: "a courier",
  pickup: "the pickup",
  delivery: "the delivery",
};

export const waitName = (wait: Wait) => names[wait.for] ?? wait.for;
