import type { ComponentChildren } from "preact";
import type { Item, Listing } from "../lib/api";
import { useMenu } from "../lib/queries";
import { Empty, Loaded } from "./States";

interface Props {
  shop: Listing & { unavailableItems: string[] };
  children(item: Item, soldOut: boolean): ComponentChildren;
}

/** A restaurant's current menu, with a row for each item. */
export function MenuSections(props: Props) {
  return props.shop.menuVersion ? <Sections {...props} /> : <Empty title="There is no menu yet" />;
}

function Sections({ shop, children }: Props) {
  return (
    <Loaded query={useMenu(shop.id, shop.menuVersion)}>
      {({ items = [] }) =>
        [...Map.groupBy(items, (item) => item.section)].map(([section, members]) => (
          <section key={section} class="stack tight">
            {section && <h2>{section}</h2>}
            <ul class="card list">
              {members.map((item) => (
                <li key={item.id} class="item" children={children(item, shop.unavailableItems.includes(item.id))} />
              ))}
            </ul>
          </section>
        ))
      }
    </Loaded>
  );
}
