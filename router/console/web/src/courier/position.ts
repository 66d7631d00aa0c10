// A courier is online for as long as the page reports positions.
import { useQuery } from "@tanstack/preact-query";
import { useEffect, useRef, useState } from "preact/hooks";
import { at, type Place } from "../lib/api";
import { useSession } from "../lib/session";
import { useSite } from "../lib/site";
import { metersBetween } from "../ui/CityMap";

const reportMs = 3000;
const demoMetersPerSecond = 250;

/** The phone's own place. In the demo it is a made-up one, which rides from `start` to each target. */
export function usePosition(online: boolean, start: Place | undefined, target: Place | undefined) {
  const { api, sub: id } = useSession();
  const { demo } = useSite();
  const [fix, setFix] = useState<Place>();
  const [denied, setDenied] = useState(false);
  const place = demo ? (fix ?? start) : fix;
  const latest = useRef({ place, target });
  latest.current = { place, target };

  useEffect(() => {
    if (!online) return;
    if (demo) {
      const riding = setInterval(() => {
        const { place, target } = latest.current;
        if (place && target) setFix(towards(place, target, demoMetersPerSecond));
      }, 1000);
      return () => clearInterval(riding);
    }
    const found = ({ coords }: GeolocationPosition) => {
      setFix({ lat: coords.latitude, lng: coords.longitude });
      setDenied(false);
    };
    // Reporting an old GPS position would keep the courier online at a place that they have left.
    const lost = () => {
      setFix(undefined);
      setDenied(true);
    };
    const watch = navigator.geolocation.watchPosition(found, lost, { enableHighAccuracy: true });
    return () => {
      navigator.geolocation.clearWatch(watch);
      setFix(undefined);
    };
  }, [online]);

  const report = useQuery({
    queryKey: ["position"],
    queryFn: async () =>
      (await api.POST("/couriers/{id}/position", { ...at(id), body: latest.current.place! })).response.ok,
    enabled: online && !!place,
    refetchInterval: demo ? 1000 : reportMs,
    refetchIntervalInBackground: demo,
    retry: false, // the next report is a better one
  });
  return { place, denied: online && denied, failure: online ? report.error : null };
}

function towards(from: Place, target: Place, meters: number): Place {
  const share = Math.min(1, meters / metersBetween(from, target));
  return { lat: from.lat + (target.lat - from.lat) * share, lng: from.lng + (target.lng - from.lng) * share };
}
