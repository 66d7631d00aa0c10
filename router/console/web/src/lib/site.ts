// What every page knows before it shows anything: the router's settings and its cities.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { anyone, reply, send, type City } from "./api";
import { heardTime } from "./clock";

export interface Site {
  demo: boolean;
  tileUrl: string;
  tileCredit: string;
  cities: [City, ...City[]];
}

export async function loadSite(): Promise<Site> {
  const [settings, { cities }] = await Promise.all([
    send(new Request("/console/settings.json")),
    reply(anyone.GET("/cities")),
  ]);
  heardTime(settings);
  return { ...(await settings.json()), cities };
}

export const SiteContext = createContext<Site>(null!);
export const useSite = () => useContext(SiteContext);

/** Finds a city by its id, or by the id of one of its restaurants or couriers. */
export function cityOf(site: Site, id = ""): City {
  return site.cities.find((city) => city.id === id.split(".")[0]) ?? site.cities[0];
}

export const useCity = (id?: string) => cityOf(useSite(), id);
