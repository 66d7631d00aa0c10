import type { City, Offer, Place } from "../lib/api";
import { distance, money, time } from "../lib/format";
import { useWrite } from "../lib/queries";
import { useSession } from "../lib/session";
import { metersBetween } from "../ui/CityMap";
import { Countdown } from "../ui/Countdown";
import { Action } from "../ui/Form";
import { Trouble } from "../ui/States";

export function OfferCard({ offer, city, from }: { offer: Offer; city: City; from: Place | undefined }) {
  const { sub: id } = useSession();
  const answer = useWrite((api, verb: "accept" | "decline") =>
    api.POST(`/couriers/{id}/offers/{offerId}/${verb}`, { params: { path: { id, offerId: offer.offerId } } }),
  );
  return (
    <section class="card stack tight attention" aria-label="Offer">
      <div class="row between">
        <h2 role="alert">{offer.pay ? `A job for ${money(city, offer.pay)}` : "A job for you"}</h2>
        <Countdown until={offer.expiresAt} urgentSeconds={10} />
      </div>
      {!!offer.cash && <p class="notice warn" children={`You take ${money(city, offer.cash)} in cash.`} />}
      <ol class="stops">
        {offer.stops.map((stop, i) => {
          const before = offer.stops[i - 1] ?? from;
          return (
            <li key={i}>
              <span class={`dot ${stop.kind === "pickup" ? "shop" : "door"}`} />
              <span class="grow">
                <strong>{stop.name ?? "Drop-off"}</strong>
                <small>
                  {stop.readyAt ? `Ready at ${time(city, stop.readyAt)}` : "The address comes with the job"}
                </small>
              </span>
              {before && <span class="quiet">{distance(metersBetween(before, stop))}</span>}
            </li>
          );
        })}
      </ol>
      <Trouble error={answer.error} />
      <div class="row">
        <Action class="large" busy={answer.isPending} act={() => answer.mutate("decline")} children="Decline" />
        <Action
          class="primary large grow"
          busy={answer.isPending}
          act={() => answer.mutate("accept")}
          children="Accept"
        />
      </div>
    </section>
  );
}
