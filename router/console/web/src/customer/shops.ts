import { useInfiniteQuery } from "@tanstack/preact-query";
import { anyone, reply, type Place } from "../lib/api";

export const useShopsNear = ({ lat, lng }: Place) =>
  useInfiniteQuery({
    queryKey: ["browse", lat, lng],
    queryFn: ({ pageParam }) =>
      reply(anyone.GET("/restaurants", { params: { query: { lat, lng, cursor: pageParam } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    refetchInterval: 30_000,
  });
