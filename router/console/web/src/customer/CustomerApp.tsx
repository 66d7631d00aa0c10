import { Redirect, Route, Switch, useLocation } from "wouter-preact";
import { useBoundary } from "../lib/queries";
import { useSession } from "../lib/session";
import { useCity, useSite } from "../lib/site";
import { useStored } from "../lib/stored";
import { centreOf } from "../ui/CityMap";
import { Frame, Tab } from "../ui/Frame";
import { Empty, explain, Loaded } from "../ui/States";
import { BasketContext, noExtras, unitsIn, type Address, type Basket, type CartLine } from "./basket";
import { Browse } from "./Browse";
import { Checkout } from "./Checkout";
import { MenuPage } from "./MenuPage";
import { MyOrders } from "./MyOrders";
import { usePlacing } from "./placing";
import { Tracking } from "./Tracking";

export function CustomerApp() {
  const { sub } = useSession();
  const { demo } = useSite();
  const [path, navigate] = useLocation();
  const [home, setHome] = useStored<{ cityId?: string; address?: Address }>(`home.${sub}`, {});
  const [lines, setLines] = useStored<CartLine[]>(`cart.${sub}`, []);
  const [extras, setExtras] = useStored(`extras.${sub}`, noExtras);
  const city = useCity(home.cityId);
  const boundary = useBoundary(city.id);
  const placing = usePlacing((orderId) => {
    setLines([]);
    setExtras(noExtras);
    navigate(`/orders/${orderId}`);
  });
  const section = path.split("/")[1];

  const basketAround = (outline: GeoJSON.GeoJSON): Basket => ({
    city,
    address: (home.cityId === city.id && home.address) || {
      ...centreOf(outline),
      text: demo ? "1 Demo Road" : "",
      name: "",
      phone: "",
      instructions: "",
    },
    moveTo(next, address) {
      if (next.id !== city.id) {
        setLines([]);
        setExtras(noExtras);
      }
      setHome({ cityId: next.id, address });
    },
    lines,
    setLines,
    extras,
    setExtras,
  });
  const tabs = (
    <>
      <Tab href="/" active={!section || section === "shops"} children="Shops" />
      <Tab href="/cart" active={section === "cart"} children={lines.length ? `Cart (${unitsIn(lines)})` : "Cart"} />
      <Tab href="/orders" active={section === "orders"} children="Orders" />
    </>
  );
  // Nothing may be added to a cart that may already be an order.
  if (placing.open && (placing.delay || section !== "cart")) {
    return (
      <Frame app="Customer" width="phone">
        <Empty title="Confirming your order…">
          <span role="status">
            {placing.delay && explain(placing.delay)} This page keeps asking, and you will not pay twice.
          </span>
        </Empty>
      </Frame>
    );
  }
  return (
    <Frame app="Customer" width="phone" tabs={tabs}>
      <Loaded query={boundary}>
        {(outline) => (
          <BasketContext.Provider value={basketAround(outline)}>
            <Switch>
              <Route path="/" component={Browse} />
              <Route path="/shops/:id">{({ id }) => <MenuPage key={id} id={id} />}</Route>
              <Route path="/cart" children={<Checkout placing={placing} />} />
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
