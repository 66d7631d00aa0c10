// The controls of `tiffin demo`. A real router has none of them.
import { useEffect } from "preact/hooks";
import { send } from "./api";
import { fixed } from "./queries";
import type { Role } from "./session";

const renewMs = 20_000;

async function control<Reply>(name: string, body: object): Promise<Reply> {
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    keepalive: true,
  };
  return (await send(new Request(`/console/demo/${name}`, options))).json();
}

export const demoToken = (role: Role, id: string) => ({
  queryKey: ["token", role, id],
  queryFn: async () => (await control<{ token: string }>("token", { role, id })).token,
  ...fixed,
});

export const killLeader = (city: string) => control<{ killed: string }>("kill-leader", { city });

export const answerAsBank = (clientSecret: string, succeed: boolean) =>
  control("authenticate", { clientSecret, succeed });

/** Stops the simulation from playing a kitchen or a courier while a person has its page open. */
export function useVisit(role: Role, id: string) {
  useEffect(() => {
    const tell = (name: string) => () => void control(name, { role, id }).catch(() => {}); // the next renewal makes up for it
    const [arrive, leave] = [tell("arrive"), tell("leave")];
    const renewal = setInterval(arrive, renewMs);
    arrive();
    addEventListener("pagehide", leave);
    return () => {
      clearInterval(renewal);
      removeEventListener("pagehide", leave);
      leave();
    };
  }, [role, id]);
}
