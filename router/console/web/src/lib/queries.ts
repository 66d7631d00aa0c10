// Reads are repeated until an outage is over. Writes are repeated too, under one key, so that they happen once.
import { QueryClient, useMutation, useQuery, useQueryClient } from "@tanstack/preact-query";
import { useRef } from "preact/hooks";
import { anyone, at, codeOf, connect, newKey, passes, reply, type Api } from "./api";
import { useSession } from "./session";

const writeTries = 4;

export function newQueryClient() {
  return new QueryClient({
    defaultOptions: {
      queries: {
        networkMode: "always",
        retry: (_, error) => passes(error),
        retryDelay: (tries) => Math.min(500 * 2 ** tries, 4000),
      },
      mutations: {
        networkMode: "always",
        retry: (tries, error) => tries < writeTries && passes(error),
        retryDelay: 1000,
      },
    },
  });
}

/** Returns a function that reads again whatever is shown and can change. */
export function useRefresh() {
  const queries = useQueryClient();
  return () => queries.invalidateQueries({ predicate: (query) => !query.meta?.fixed });
}

/** Options for a read whose answer never changes. */
export const fixed = { staleTime: Infinity, meta: { fixed: true } };

/**
 * A write, after which the page is read again. Its key is kept until something has succeeded under it, so a try
 * whose outcome is unknown can never be doubled. With a `purpose`, that outlasts the component and a reload.
 */
export function useWrite<Input = void, Result = unknown>(
  write: (api: Api, input: Input, key: string) => Promise<Result>,
  purpose?: string,
) {
  const { token, sub } = useSession();
  const refresh = useRefresh();
  const stored = `tiffin.key.${sub}.${purpose}`;
  const key = useRef((purpose && sessionStorage.getItem(stored)) || newKey());
  return useMutation({
    mutationFn(input: Input) {
      if (purpose) sessionStorage.setItem(stored, key.current);
      return write(connect(token, key.current), input, key.current);
    },
    onSettled(_, error) {
      if (!error || codeOf(error) === "key_reused") {
        key.current = newKey();
        sessionStorage.removeItem(stored);
      }
      void refresh();
    },
  });
}

export const useOrder = (id: string) => {
  const { api } = useSession();
  // The stream brings changes. This is for a connection that has died without a word.
  return useQuery({
    queryKey: ["order", id],
    queryFn: () => reply(api.GET("/orders/{id}", at(id))),
    refetchInterval: 15_000,
  });
};

const readRestaurant = (id: string) => reply(anyone.GET("/restaurants/{id}", { ...at(id), cache: "no-store" }));

/** A restaurant as it is now, with what is sold out. */
export const restaurant = (id: string) => ({
  queryKey: ["restaurant", id],
  queryFn: () => readRestaurant(id),
  refetchInterval: 15_000,
});
export const useRestaurant = (id: string) => useQuery(restaurant(id));

/** For a restaurant's name and place alone, which need not be read twice. */
export const premises = (id: string) => ({ queryKey: ["premises", id], queryFn: () => readRestaurant(id), ...fixed });

export const menu = (id: string, version: number) => ({
  queryKey: ["menu", id, version],
  queryFn: () => reply(anyone.GET("/restaurants/{id}/menus/{version}", { params: { path: { id, version } } })),
  ...fixed,
});
export const useMenu = (id: string, version: number) => useQuery(menu(id, version));

export const useBoundary = (id: string) =>
  useQuery({
    queryKey: ["boundary", id],
    queryFn: async () => (await reply(anyone.GET("/cities/{id}", at(id)))).boundary as unknown as GeoJSON.GeoJSON,
    ...fixed,
  });
