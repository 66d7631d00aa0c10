import { useQuery } from "@tanstack/preact-query";
import { useState } from "preact/hooks";
import { at, reply, type Child, type Item, type Listing } from "../lib/api";
import { useAwake } from "../lib/awake";
import { useChime } from "../lib/chime";
import { useRestaurant, useWrite } from "../lib/queries";
import { useSession } from "../lib/session";
import { useStored } from "../lib/stored";
import { useStream } from "../lib/stream";
import { Opens } from "../ui/Dialog";
import { Action, Switch } from "../ui/Form";
import { Frame, Heading } from "../ui/Frame";
import { MenuSections } from "../ui/Menu";
import { PauseDialog, Standing } from "../ui/Shop";
import { Empty, Loaded, Trouble } from "../ui/States";
import { Ticket } from "./Ticket";

const columns: [title: string, none: string, states: Child["state"][]][] = [
  ["New", "No new orders", ["PENDING_ACCEPT"]],
  ["Preparing", "Nothing on the stove", ["ACCEPTED", "COOKING"]],
  ["Ready", "Nothing waiting for a courier", ["READY"]],
];

export function KitchenApp() {
  const { api, sub: id } = useSession();
  const restaurant = useRestaurant(id);
  const cutOff = useStream(`/restaurants/${id}/events`);
  const live = useQuery({
    queryKey: ["kitchen"],
    queryFn: async () => (await reply(api.GET("/restaurants/{id}/orders", at(id)))).orders,
    refetchInterval: 15_000,
    refetchIntervalInBackground: true,
  });
  const [showsMenu, showMenu] = useState(false);
  const [sound, setSound] = useStored("sound", true);
  const waiting = live.data?.filter((child) => child.state === "PENDING_ACCEPT") ?? [];
  const silenced = useChime(sound ? waiting.at(-1)?.childId : undefined);
  useAwake(true);

  const tabs = (
    <>
      <button
        aria-current={!showsMenu && "page"}
        onClick={() => showMenu(false)}
        children={waiting.length ? `Orders (${waiting.length} new)` : "Orders"}
      />
      <button aria-current={showsMenu && "page"} onClick={() => showMenu(true)} children="Menu" />
    </>
  );
  return (
    <Frame app="Kitchen" width="wide" tabs={tabs}>
      <Loaded query={restaurant}>
        {(shop) => (
          <>
            <Heading title={shop.name} note={<Standing shop={shop} />}>
              {sound && silenced ? (
                <button class="primary" children="Tap to allow sound" />
              ) : (
                <Switch label="Sound" on={sound} change={setSound} />
              )}
              <Pause shop={shop} own={!!shop.pause} />
            </Heading>
            {showsMenu ? (
              <div class="stack narrow">
                <MenuSections shop={shop}>
                  {(item, soldOut) => <Availability item={item} soldOut={soldOut} />}
                </MenuSections>
              </div>
            ) : (
              <Loaded query={live} cutOff={cutOff} children={(orders) => <Columns orders={orders} />} />
            )}
          </>
        )}
      </Loaded>
    </Frame>
  );
}

function Columns({ orders }: { orders: Child[] }) {
  return (
    <div class="columns">
      {columns.map(([title, none, states]) => {
        const members = orders.filter((child) => states.includes(child.state));
        return (
          <section key={title} class="stack tight" aria-label={title}>
            <h2 aria-live="polite">
              {title} <span class="quiet">{members.length}</span>
            </h2>
            {members.length ? (
              members.map((child) => <Ticket key={child.childId} child={child} />)
            ) : (
              <Empty title={none} />
            )}
          </section>
        );
      })}
    </div>
  );
}

function Pause({ shop, own }: { shop: Listing; own: boolean }) {
  const resume = useWrite((api) => api.PUT("/restaurants/{id}/pause", { ...at(shop.id), body: { paused: false } }));
  if (!own) return <Opens label="Pause" children={(close) => <PauseDialog shop={shop} close={close} />} />;
  return (
    <>
      <Action class="primary" busy={resume.isPending} act={resume.mutate} children="Resume" />
      <Trouble error={resume.error} />
    </>
  );
}

function Availability({ item, soldOut }: { item: Item; soldOut: boolean }) {
  const { sub: id } = useSession();
  const mark = useWrite((api, out: boolean) =>
    api.PUT("/restaurants/{id}/items/{itemId}/availability", {
      params: { path: { id, itemId: item.id } },
      body: { available: !out },
    }),
  );
  return (
    <>
      <strong class="grow">{soldOut ? <s>{item.name}</s> : item.name}</strong>
      <Trouble error={mark.error} />
      <Switch
        label={<span aria-label={`${item.name} sold out`}>Sold out</span>}
        on={soldOut}
        busy={mark.isPending}
        change={mark.mutate}
      />
    </>
  );
}
