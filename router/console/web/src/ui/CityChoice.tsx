import type { City } from "../lib/api";

export function CityChoice({ cities, city, choose }: { cities: City[]; city: City; choose(id: string): void }) {
  return cities.length > 1 ? (
    <select aria-label="City" value={city.id} onChange={(event) => choose(event.currentTarget.value)}>
      {cities.map(({ id, name }) => (
        <option key={id} value={id} children={name} />
      ))}
    </select>
  ) : null;
}
