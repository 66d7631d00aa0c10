import type { Child, Order } from "./api";

const ended: Child["state"][] = ["DELIVERED", "REJECTED", "CANCELLED", "FAILED_DELIVERY"];

export const isLive = (child: Child) => !ended.includes(child.state);

/** Every restaurant's id starts with its city's. */
export const homeOf = (order: Order) => order.children[0]?.restaurantId;
