import { Link } from "wouter-preact";
import type { Listing } from "../lib/api";
import { count } from "../lib/format";
import { Action } from "../ui/Form";
import { Heading } from "../ui/Frame";
import { Standing } from "../ui/Shop";
import { Empty, Loaded } from "../ui/States";
import { AddressBar } from "./AddressBar";
import { unitsIn, useBasket } from "./basket";
import { CartBar } from "./Cart";
import { useShopsNear } from "./shops";

export function Browse() {
  const shops = useShopsNear(useBasket().address);
  return (
    <>
      <AddressBar />
      <Heading title="Shops near you" note="Fill one cart from as many as you like." />
      <Loaded query={shops}>
        {({ pages }) =>
          pages[0]?.restaurants.length ? (
            <ul class="card list">
              {pages.flatMap((page) => page.restaurants.map((shop) => <ShopRow key={shop.id} shop={shop} />))}
            </ul>
          ) : (
            <Empty title="Nobody delivers here yet">Try another address.</Empty>
          )
        }
      </Loaded>
      {shops.hasNextPage && <Action busy={shops.isFetchingNextPage} act={shops.fetchNextPage} children="More shops" />}
      <CartBar />
    </>
  );
}

const tints = 6;

function ShopRow({ shop }: { shop: Listing }) {
  const inCart = unitsIn(useBasket().lines.filter((line) => line.restaurantId === shop.id));
  const tint = [...shop.id].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % tints;
  const facts = [
    shop.kind === "warehouse" ? "Groceries" : "Restaurant",
    shop.orderable && `about ${shop.etaMinutes} min`,
    inCart && `${count(inCart, "item")} in your cart`,
  ];
  return (
    <li>
      <Link href={`/shops/${shop.id}`} class="shop-row">
        <span class={`monogram tint-${tint}`} aria-hidden="true">
          {shop.name.match(/\p{L}/u)?.[0].toUpperCase()}
        </span>
        <span class="grow">
          <strong>{shop.name}</strong>
          <small>{facts.filter(Boolean).join(" · ")}</small>
        </span>
        {(!shop.orderable || shop.busy) && <Standing shop={shop} />}
      </Link>
    </li>
  );
}
