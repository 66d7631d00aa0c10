import { useState } from "preact/hooks";
import type { Place } from "../lib/api";
import { useBoundary } from "../lib/queries";
import { cityOf, useSite } from "../lib/site";
import { CityChoice } from "../ui/CityChoice";
import { centreOf, CityMap } from "../ui/CityMap";
import { Dialog, Opens } from "../ui/Dialog";
import { Field, type Filled } from "../ui/Form";
import { useBasket } from "./basket";
import { useShopsNear } from "./shops";

export function AddressBar() {
  const { address, city } = useBasket();
  const label = (
    <>
      <span>
        <small>Deliver to</small>
        <strong>{address.text ? `${address.text}, ${city.name}` : "Set your address"}</strong>
      </span>
      <span class="link">Change</span>
    </>
  );
  return <Opens class="address" label={label} children={(close) => <AddressDialog close={close} />} />;
}

function AddressDialog({ close }: { close(): void }) {
  const site = useSite();
  const basket = useBasket();
  const [city, setCity] = useState(basket.city);
  const [jump, setJump] = useState<Place | undefined>(basket.address);
  const [door, setDoor] = useState<Place>(basket.address);
  const [lost, setLost] = useState(false);
  const boundary = useBoundary(city.id).data;
  const start = jump ?? (boundary && centreOf(boundary));
  const shops = useShopsNear(door);
  const unserved = shops.isError || shops.data?.pages[0]?.restaurants.length === 0;

  function submit({ text }: Filled) {
    basket.moveTo(city, {
      lat: door.lat,
      lng: door.lng,
      text: text("text"),
      name: text("name"),
      phone: text("phone"),
      instructions: text("instructions"),
    });
    close();
  }
  function chooseCity(id: string) {
    setCity(cityOf(site, id));
    setJump(undefined);
  }
  const locate = () =>
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => setJump({ lat: coords.latitude, lng: coords.longitude }),
      () => setLost(true),
      { enableHighAccuracy: true },
    );

  return (
    <Dialog title="Where to?" confirm="Deliver here" close={close} submit={submit} disabled={!start}>
      <div class="row">
        <CityChoice cities={site.cities} city={city} choose={chooseCity} />
        <button type="button" onClick={locate} children="Use my location" />
      </div>
      {lost && <p class="notice warn" role="alert" children="Your location is not available. Move the map instead." />}
      <CityMap
        cityId={city.id}
        label="Map for choosing your door"
        view={{ key: JSON.stringify(start), places: start ? [start] : [] }}
        onMove={setDoor}
      >
        <span class="dot door crosshair" />
      </CityMap>
      <small>
        Move the map until the pin is at your door. It is at {door.lat.toFixed(4)}, {door.lng.toFixed(4)}.
      </small>
      {unserved && <p class="notice warn" role="alert" children="Nobody delivers to this point." />}
      <Field label="Address">
        <input name="text" required maxLength={500} autocomplete="street-address" defaultValue={basket.address.text} />
      </Field>
      <div class="pair">
        <Field label="Name">
          <input name="name" maxLength={200} autocomplete="name" defaultValue={basket.address.name} />
        </Field>
        <Field label="Phone">
          <input name="phone" type="tel" maxLength={40} autocomplete="tel" defaultValue={basket.address.phone} />
        </Field>
      </div>
      <Field label="For the courier">
        <input name="instructions" maxLength={500} defaultValue={basket.address.instructions} />
      </Field>
    </Dialog>
  );
}
