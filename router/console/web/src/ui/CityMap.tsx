// A map that needs no tiles. Leaflet takes a string as HTML, so it is only ever given elements.
import * as L from "leaflet";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Place } from "../lib/api";
import { useBoundary } from "../lib/queries";
import { useSite } from "../lib/site";

export interface Pin extends Place {
  id: string;
  look: string; // its classes in map.css
  label: string;
  named?: boolean; // the label shows without a hover
}

export interface Patch {
  corners: Place[];
  weight: number; // from 0 to 1
  label: string;
}

interface Props {
  cityId: string;
  label: string;
  pins?: Pin[];
  patches?: Patch[];
  route?: Place[];
  /** What to keep in view whenever its key changes. Without any places it is the whole city. */
  view: { key: string; places: Place[] };
  onMove?(centre: Place): void;
  children?: ComponentChildren;
}

const closestZoom = 15;

export const centreOf = (boundary: GeoJSON.GeoJSON): Place => ({ ...outline(boundary).getBounds().getCenter() });

export const metersBetween = (a: Place, b: Place) => L.latLng(a).distanceTo(b);

const outline = (boundary: GeoJSON.GeoJSON) =>
  L.geoJSON(boundary, { style: { className: "boundary" }, interactive: false, pointToLayer: () => L.featureGroup() });

function text(content: string, className = "") {
  return Object.assign(document.createElement("span"), { textContent: content, className });
}

export function CityMap({ cityId, label, pins = [], patches, route, view, onMove, children }: Props) {
  const { tileUrl, tileCredit } = useSite();
  const boundary = useBoundary(cityId).data;
  const element = useRef<HTMLDivElement>(null);
  const [map, setMap] = useState<L.Map>();
  const moved = useRef(onMove);
  moved.current = onMove;

  useLayoutEffect(() => {
    const made = L.map(element.current!, {
      attributionControl: false,
      zoomAnimation: false,
      zoomSnap: 0.25,
      maxZoom: 19,
      scrollWheelZoom: false,
    });
    L.control.scale({ imperial: false }).addTo(made);
    if (tileUrl) L.tileLayer(tileUrl, { maxZoom: 19 }).addTo(made);
    made.on("moveend", () => moved.current?.({ ...made.getCenter().wrap() }));
    // The wheel scrolls the page until the map has been chosen.
    made.on("focus", () => made.scrollWheelZoom.enable()).on("blur", () => made.scrollWheelZoom.disable());
    const sizes = new ResizeObserver(() => made.invalidateSize());
    sizes.observe(element.current!);
    setMap(made);
    return () => {
      sizes.disconnect();
      made.remove();
    };
  }, []);

  useEffect(() => {
    const bounds = view.places.length ? L.latLngBounds(view.places) : boundary && outline(boundary).getBounds();
    if (bounds)
      map
        ?.invalidateSize()
        .fitBounds(bounds, { padding: view.places.length ? [44, 36] : [10, 10], maxZoom: closestZoom, animate: false });
  }, [map, view.key, view.places.length ? null : boundary]);

  useLayer(map, boundary, () => boundary && outline(boundary));
  useLayer(map, JSON.stringify(route), () => route && L.polyline(route, { className: "route", interactive: false }));
  useLayer(map, JSON.stringify(patches), () =>
    L.featureGroup(
      patches?.map((patch) =>
        L.polygon(patch.corners, { className: "patch", fillOpacity: 0.1 + 0.5 * patch.weight }).bindTooltip(
          text(patch.label),
          { sticky: true },
        ),
      ),
    ),
  );
  usePins(map, pins);

  return (
    <div class="map">
      <div ref={element} role="application" aria-label={`${label}. The arrow keys move it, and plus and minus zoom.`} />
      {tileUrl && tileCredit && <small class="credit">{tileCredit}</small>}
      {children}
    </div>
  );
}

function useLayer(map: L.Map | undefined, content: unknown, make: () => L.Layer | undefined) {
  useEffect(() => {
    const layer = map && make()?.addTo(map);
    return () => void layer?.remove();
  }, [map, content]);
}

/** Moves the markers that stay, so that couriers glide rather than blink. */
function usePins(map: L.Map | undefined, pins: Pin[]) {
  const markers = useRef(new Map<string, { marker: L.Marker; dot: HTMLElement }>());
  useEffect(() => {
    if (!map) return;
    const wanted = new Set(pins.map((pin) => pin.id));
    for (const [id, { marker }] of markers.current) {
      if (wanted.has(id)) continue;
      marker.remove();
      markers.current.delete(id);
    }
    for (const pin of pins) {
      if (!markers.current.has(pin.id)) {
        const dot = text("");
        const icon = L.divIcon({ html: dot, className: "pin", iconSize: [0, 0] });
        markers.current.set(pin.id, {
          dot,
          marker: L.marker(pin, { icon, keyboard: false, riseOnHover: true }).addTo(map),
        });
      }
      const { marker, dot } = markers.current.get(pin.id)!;
      marker.setLatLng(pin);
      dot.className = `dot ${pin.look}`;
      dot.replaceChildren(text(pin.label, pin.named ? "label" : "label on-hover"));
    }
  }, [map, pins]);
}
