import { Redirect, Route, Switch, useLocation } from "wouter-preact";
import { useBoundary } from "../lib/queries";
import { useSession } from "../lib/session";
import { useCity, useSite } from "../lib/site";
import { useStored } from "../lib/stored";
import { centreOf } from "../ui/CityMap";
import { Frame, Tab } from "../ui/Frame";
import { Loaded } from "../ui/States";
import { BasketContext, unitsIn, type Address, type Basket, type CartLine } from "./basket";
import { Browse } from "./Browse";
import { Checkout } from "./Checkout";
import { MenuPage } from "./MenuPage";
import { MyOrders } from "./MyOrders";
import { Tracking } from "./Tracking";

export function CustomerApp() {
  const { sub } = useSession();
  const { demo } = useSite();
  const [path] = useLocation();
  const [home, setHome] = useStored<{ cityId?: string; address?: Address }>(`home.${sub}`, {});
  const [lines, setLines] = useStored<CartLine[]>(`cart.${sub}`, []);
  const city = useCity(home.cityId);
  const boundary = useBoundary(city.id);
  const section = path.split("/")[1];

  const basketAround = (outline: GeoJSON.GeoJSON): Basket => ({
    city,
    address: (home.cityId === city.id && home.address) || { ...centreOf(outline), text: demo ? "1 Demo Road" : "", name: "", phone: "", instructions: "" },
    moveTo(next, address) {
      if (next.id !== city.id) setLines([]);
      setHome({ cityId: next.id, address });
    },
    lines,
    setLines,
  });
  const tabs = (
    <>
      <Tab href="/" active={!section || section === "shops"} children="Shops" />
      <Tab href="/cart" active={section === "cart"} children={lines.length ? `Cart (${unitsIn(lines)})` : "Cart"} />
      <Tab href="/orders" active={section === "orders"} children="Orders" />
    </>
  );
  return (
    <Frame app="Customer" width="phone" tabs={tabs}>
      <Loaded query={boundary}>
        {(outline) => (
          <BasketContext.Provider value={basketAround(outline)}>
            <Switch>
              <Route path="/" component={Browse} />
              <Route path="/shops/:id">{({ id }) => <MenuPage key={id} id={id} />}</Route>
              <Route path="/cart" component={Checkout} />
              <Route path="/orders" component={MyOrders} />
              <Route path="/orders/:id">{({ id }) => <Tracking key={id} id={id} />}</Route>
              <Redirect to="/" replace />
            </Switch>
          </BasketContext.Provider>
        )}
      </Loaded>
    </Frame>
  );
}
