import { Link, Redirect, Route, Switch, useLocation } from "wouter-preact";
import { useSession } from "../lib/session";
import { useSite } from "../lib/site";
import { useStored } from "../lib/stored";
import { CityChoice } from "../ui/CityChoice";
import { Frame, Heading, Tab } from "../ui/Frame";
import { Empty } from "../ui/States";
import { Board } from "./Board";
import { LiveMap } from "./LiveMap";
import { OrderPage } from "./OrderPage";
import { Overview } from "./Overview";
import { Restaurants } from "./Restaurants";
import { RulesEditor } from "./RulesEditor";

const cityPages = {
  map: {
    title: "Map",
    note: "Restaurants, the couriers who are online, and where the last hour's orders went.",
    Page: LiveMap,
  },
  restaurants: {
    title: "Restaurants",
    note: "A paused restaurant finishes its orders and takes no new ones.",
    Page: Restaurants,
  },
  rules: { title: "Rules", note: "An order keeps the rules that it was placed under.", Page: RulesEditor },
};

export function OpsApp() {
  const session = useSession();
  const cities = useSite().cities.filter((city) => session.cities?.includes(city.id) ?? true);
  const [path, navigate] = useLocation();
  const [lastCity, remember] = useStored("ops.city", "", sessionStorage);
  const [, section, named, page = ""] = path.split("/");
  const city =
    section === "cities"
      ? cities.find(({ id }) => id === named)
      : (cities.find(({ id }) => id === lastCity) ?? cities[0]);
  const operates = session.role === "operator";
  const shown = Object.entries(cityPages).find(([name]) => name === page)?.[1];

  const tabs = (
    <>
      {operates && <Tab href="/" active={!section} children="Overview" />}
      <Tab href="/orders" active={section === "orders"} children="Orders" />
      {operates &&
        city &&
        Object.entries(cityPages).map(([name, { title }]) => (
          <Tab key={name} href={`/cities/${city.id}/${name}`} active={page === name} children={title} />
        ))}
    </>
  );
  return (
    <Frame app="Ops" width="wide" tabs={tabs}>
      <Switch>
        <Route path="/orders" children={<Board cities={cities} />} />
        <Route path="/orders/:id">{({ id }) => <OrderPage key={id} id={id} />}</Route>
        {!operates && <Redirect to="/orders" replace />}
        {city && <Route path="/" children={<Overview cities={cities} watched={city} watch={remember} />} />}
        {city && shown && (
          <Route path="/cities/:id/:page">
            <Heading title={`${shown.title} of ${city.name}`} note={shown.note}>
              <CityChoice
                cities={cities}
                city={city}
                choose={(id) => {
                  remember(id);
                  navigate(`/cities/${id}/${page}`);
                }}
              />
            </Heading>
            <shown.Page key={city.id} city={city} />
          </Route>
        )}
        <Route>
          <Empty title="There is no such page or city">
            <Link href="/orders">Go to the orders</Link>
          </Empty>
        </Route>
      </Switch>
    </Frame>
  );
}
