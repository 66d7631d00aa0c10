import { useQueries } from "@tanstack/preact-query";
import { at, reply, type Child, type Order, type Place } from "../lib/api";
import { isLive } from "../lib/orders";
import { premises } from "../lib/queries";
import { useSession } from "../lib/session";

export interface Job {
  child: Child;
  pickup: Place & { name: string };
  door: NonNullable<Order["address"]>;
}

/** A courier's jobs in the sequence of their stops: every pickup comes before any door. */
export function useJobs(childIds: string[]): Job[] {
  const { api } = useSession();
  const orders = useQueries({
    queries: childIds.map((id) => ({ queryKey: ["order", id], queryFn: () => reply(api.GET("/orders/{id}", at(id))) })),
  });
  const held = orders.flatMap(({ data: order }, i) => {
    const child = order?.children.find((each) => each.childId === childIds[i]);
    return child && isLive(child) && order?.address ? [{ child, door: order.address }] : [];
  });
  const shopIds = [...new Set(held.map(({ child }) => child.restaurantId))];
  const shops = useQueries({ queries: shopIds.map(premises) });
  const jobs = held.flatMap((job) => {
    const pickup = shops[shopIds.indexOf(job.child.restaurantId)]?.data;
    return pickup ? [{ ...job, pickup }] : [];
  });
  return jobs.toSorted((a, b) => Number(isCarried(a)) - Number(isCarried(b)));
}

export const isCarried = (job: Job) => job.child.state === "COLLECTED";

export function nextStop(job: Job): Place {
  const { lat, lng } = isCarried(job) ? job.door : job.pickup;
  return { lat, lng };
}
