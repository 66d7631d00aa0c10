// How each rule is labelled and typed in. The compiler sees to it that none is missing.
import type { Rules } from "../lib/api";

export type Kind = "seconds" | "money" | "number" | "yes or no" | "capture" | "refunds" | "dates" | "pairs";

type Group = "Prices" | "Ordering" | "Kitchens" | "Dispatch" | "Deadlines of a delivery" | "Plans and notifications";

export const ruleBook: Record<keyof Rules, [Group, label: string, Kind]> = {
  deliveryFee: ["Prices", "Delivery fee", "money"],
  deliveryFeePerKm: ["Prices", "Delivery fee per km", "money"],
  minimumOrder: ["Prices", "Minimum order", "money"],
  courierPay: ["Prices", "Courier's pay", "money"],
  courierPayPerKm: ["Prices", "Courier's pay per km", "money"],
  commissionBasisPoints: ["Prices", "Commission, where 100 is 1%", "number"],
  surgeMaxPercent: ["Prices", "Most surge, in %", "number"],
  surgeSmoothingSeconds: ["Prices", "Surge is smoothed over", "seconds"],
  pricesIncludeTax: ["Prices", "Prices include tax", "yes or no"],
  capture: ["Prices", "The card is charged", "capture"],
  cancelRefundPercent: ["Prices", "What a customer who cancels gets back, in %", "refunds"],
  cashLimit: ["Prices", "Largest total in cash, or 0 for none", "money"],
  maxCourierCash: ["Prices", "Most cash with a courier, or 0 for five orders", "money"],

  quoteSeconds: ["Ordering", "A quote holds for", "seconds"],
  paymentWindowSeconds: ["Ordering", "Time to pay", "seconds"],
  maxUnpaidOrders: ["Ordering", "Most unpaid orders of a customer", "number"],
  maxChildren: ["Ordering", "Most deliveries in an order", "number"],
  maxItemsPerChild: ["Ordering", "Most items in a delivery", "number"],
  maxGramsPerChild: ["Ordering", "Most grams in a delivery", "number"],
  keepApart: ["Ordering", "Tags that never travel together", "pairs"],

  acceptWindowSeconds: ["Kitchens", "Time to accept", "seconds"],
  lastOrderSeconds: ["Kitchens", "Last orders before closing", "seconds"],
  busyAboveOrders: ["Kitchens", "Busy above this many orders", "number"],
  busyExtraSeconds: ["Kitchens", "Extra time when busy", "seconds"],
  pauseAfterTimeouts: ["Kitchens", "Unanswered orders before a pause", "number"],
  autoPauseSeconds: ["Kitchens", "Length of that pause", "seconds"],
  holidays: ["Kitchens", "Public holidays", "dates"],

  offerSeconds: ["Dispatch", "Time to answer an offer", "seconds"],
  dispatchRadiusMeters: ["Dispatch", "Furthest pickup, in metres", "number"],
  courierMetersPerMinute: ["Dispatch", "Metres that a courier rides a minute", "number"],
  handoverSeconds: ["Dispatch", "Time at a counter or door", "seconds"],
  handoverCode: ["Dispatch", "Ask the customer for a code at the door", "yes or no"],
  maxBundle: ["Dispatch", "Most deliveries on a trip", "number"],
  travelStepSeconds: ["Dispatch", "Travel times are rounded up to", "seconds"],
  suggestWaiting: ["Dispatch", "Tell idle couriers where to wait", "yes or no"],

  courierSearchSeconds: ["Deadlines of a delivery", "Flag it without a courier after", "seconds"],
  pickupGraceSeconds: ["Deadlines of a delivery", "A courier may be late by", "seconds"],
  pickupTimeoutSeconds: ["Deadlines of a delivery", "Cancel it if uncollected after", "seconds"],
  doorWaitSeconds: ["Deadlines of a delivery", "A courier waits at the door for", "seconds"],
  deliveryTimeoutSeconds: ["Deadlines of a delivery", "Give up if undelivered after", "seconds"],

  slotSeconds: ["Plans and notifications", "Length of a slot", "seconds"],
  scheduleAheadSeconds: ["Plans and notifications", "Furthest ahead to schedule", "seconds"],
  groupSeconds: ["Plans and notifications", "A group stays open for", "seconds"],
  maxPlansPerCustomer: ["Plans and notifications", "Most plans of a customer", "number"],
  notifySeconds: ["Plans and notifications", "Notifications gather for", "seconds"],
  nearbyMinutes: ["Plans and notifications", "Minutes away that count as near", "number"],
};
