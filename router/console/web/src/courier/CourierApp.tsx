import { useQuery } from "@tanstack/preact-query";
import { useState } from "preact/hooks";
import { at, passes, reply, type Courier, type Place } from "../lib/api";
import { useAwake } from "../lib/awake";
import { useChime } from "../lib/chime";
import { useBoundary } from "../lib/queries";
import { useSession } from "../lib/session";
import { useCity } from "../lib/site";
import { useStored } from "../lib/stored";
import { useStream } from "../lib/stream";
import { centreOf, CityMap, type Pin } from "../ui/CityMap";
import { Switch } from "../ui/Form";
import { Frame, Heading } from "../ui/Frame";
import { Empty, Loaded, Reconnecting, Trouble } from "../ui/States";
import { CashHeld } from "./CashHeld";
import { JobCard } from "./JobCard";
import { isCarried, nextStop, useJobs, type Job } from "./jobs";
import { OfferCard } from "./OfferCard";
import { usePosition } from "./position";

export function CourierApp() {
  const { api, sub: id } = useSession();
  const me = useQuery({
    queryKey: ["me"],
    queryFn: () => reply(api.GET("/couriers/{id}", at(id))),
    refetchInterval: 15_000,
    refetchIntervalInBackground: true,
  });
  return (
    <Frame app="Courier" width="phone">
      <Loaded query={me}>{(courier) => <Shift courier={courier} />}</Loaded>
    </Frame>
  );
}

const lapses: Record<string, string> = {
  OFFER_EXPIRED: "The last offer ran out before you answered.",
  OFFER_WITHDRAWN: "The last offer was withdrawn.",
};

function Shift({ courier }: { courier: Courier }) {
  const city = useCity(courier.id);
  const [lapse, setLapse] = useState<string>();
  const cutOff = useStream(`/couriers/${courier.id}/events`, {
    message: ({ event }: { event: string }) => setLapse(lapses[event]),
  });
  const [wantsWork, setWantsWork] = useStored(`online.${courier.id}`, courier.status !== "OFFLINE", sessionStorage);
  const jobs = useJobs(courier.childIds);
  const online = wantsWork || jobs.length > 0; // the customer is following them
  const boundary = useBoundary(city.id).data;
  const { place, denied, failure } = usePosition(online, boundary && centreOf(boundary), jobs[0] && nextStop(jobs[0]));
  const { offer, suggestion } = courier;
  useChime(online ? offer?.offerId : undefined);
  useAwake(online);

  return (
    <>
      <Heading title={courier.name} note={city.name}>
        <Switch label="Online" on={wantsWork} change={setWantsWork} />
      </Heading>
      <Reconnecting when={cutOff || passes(failure)} />
      {!passes(failure) && <Trouble error={failure} />}
      {denied && (
        <p
          class="notice bad"
          role="alert"
          children="Offers need your location. Turn it on, and allow it for this page."
        />
      )}
      {online && !offer && lapse && <p class="notice warn" role="status" children={lapse} />}
      {offer && <OfferCard key={offer.offerId} offer={offer} city={city} from={place} />}
      {(online || offer) && <Trip cityId={city.id} place={place} courier={courier} jobs={jobs} />}
      {jobs.map((job) => (
        <JobCard key={job.child.childId} job={job} city={city} from={place} />
      ))}
      <CashHeld cash={courier.cash} city={city} />
      {!offer && courier.childIds.length === 0 && (
        <div role="status">
          {online ? (
            <Empty title={place ? "Waiting for an offer" : "Finding where you are…"}>
              {suggestion && `Orders are likely near ${suggestion.name}.`}
            </Empty>
          ) : (
            <Empty title="You are offline">
              {courier.status !== "OFFLINE" && "An offer may still come in the next half minute."}
              <button class="primary large" onClick={() => setWantsWork(true)} children="Go online" />
            </Empty>
          )}
        </div>
      )}
    </>
  );
}

function Trip({
  cityId,
  place,
  courier,
  jobs,
}: {
  cityId: string;
  place: Place | undefined;
  courier: Courier;
  jobs: Job[];
}) {
  const pickups = jobs
    .filter((job) => !isCarried(job))
    .map(({ pickup }) => ({ ...pickup, look: "shop", label: pickup.name }));
  const doors = jobs.map(({ door }) => ({ ...door, look: "door", label: door.text || "Drop-off" }));
  const offered = courier.offer?.stops.map((stop) => ({
    ...stop,
    look: stop.kind === "pickup" ? "shop" : "door",
    label: stop.name ?? "Drop-off area",
  }));
  const stops: Pin[] = (offered ?? [...pickups, ...doors]).map((stop, i) => ({
    ...stop,
    id: `${i} ${stop.lat} ${stop.lng}`,
    named: true,
  }));
  const pins = place ? [{ ...place, id: "me", look: "courier DELIVERING", label: "You" }, ...stops] : stops;
  return (
    <CityMap
      cityId={cityId}
      label="Map of your trip"
      pins={pins}
      route={pins.map(({ lat, lng }) => ({ lat, lng }))}
      view={{ key: pins.map((pin) => pin.id).join(), places: pins }}
    />
  );
}
