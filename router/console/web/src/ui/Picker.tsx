import { useQuery, useQueryClient } from "@tanstack/preact-query";
import { Link } from "wouter-preact";
import { at, connect, reply, type City } from "../lib/api";
import { demoToken } from "../lib/demo";
import { useSite } from "../lib/site";
import { Heading } from "./Frame";
import { Empty, Loaded } from "./States";

type Part = "restaurant" | "courier";

/** The demo's choice of a kitchen or a courier. */
export function Picker({ role }: { role: Part }) {
  return (
    <>
      <Heading
        title={role === "courier" ? "Which courier are you?" : "Which kitchen are you?"}
        note="The simulation leaves it to you for as long as this page is open."
      />
      {useSite().cities.map((city) => (
        <Cast key={city.id} role={role} city={city} />
      ))}
    </>
  );
}

function Cast({ role, city }: { role: Part; city: City }) {
  const queries = useQueryClient();
  const cast = useQuery({
    queryKey: ["cast", role, city.id],
    async queryFn(): Promise<{ id: string; name: string }[]> {
      const api = connect(await queries.fetchQuery(demoToken("operator", "you")));
      if (role === "courier") return (await reply(api.GET("/cities/{id}/couriers", at(city.id)))).couriers;
      return (await reply(api.GET("/cities/{id}/restaurants", at(city.id)))).restaurants;
    },
  });
  return (
    <section class="stack tight">
      <h2>{city.name}</h2>
      <Loaded query={cast}>
        {(parties) =>
          parties.length ? (
            <div class="choices">
              {parties.map(({ id, name }) => (
                <Link key={id} class="button" href={`/?as=${encodeURIComponent(id)}`}>
                  {name}
                </Link>
              ))}
            </div>
          ) : (
            <Empty title={`No ${role} yet`}>Add one through the API.</Empty>
          )
        }
      </Loaded>
    </section>
  );
}
