import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { Item } from "../lib/api";
import { dayAndTime, money } from "../lib/format";
import { useRestaurant } from "../lib/queries";
import { useCity } from "../lib/site";
import { Badge } from "../ui/Badge";
import { Dialog } from "../ui/Dialog";
import { Field, type Filled } from "../ui/Form";
import { Heading } from "../ui/Frame";
import { MenuSections } from "../ui/Menu";
import { Standing } from "../ui/Shop";
import { Loaded } from "../ui/States";
import { unitsIn, useBasket, withMore } from "./basket";
import { CartBar } from "./Cart";

export function MenuPage({ id }: { id: string }) {
  const city = useCity(id);
  const local = useBasket().city.id === city.id;
  const restaurant = useRestaurant(id);
  return (
    <>
      <Link href="/">← All shops</Link>
      <Loaded query={restaurant}>
        {(shop) => (
          <>
            <Heading
              title={shop.name}
              note={shop.opensAt && `Opens ${dayAndTime(city, shop.opensAt)}`}
              children={<Standing shop={shop} />}
            />
            {!local && <p class="notice warn">It delivers only in {city.name}.</p>}
            <MenuSections shop={shop}>
              {(item, soldOut) => (
                <ItemRow restaurantId={id} item={item} soldOut={soldOut} orderable={local && shop.orderable} />
              )}
            </MenuSections>
          </>
        )}
      </Loaded>
      <CartBar />
    </>
  );
}

function ItemRow({
  restaurantId,
  item,
  soldOut,
  orderable,
}: {
  restaurantId: string;
  item: Item;
  soldOut: boolean;
  orderable: boolean;
}) {
  const { lines, setLines } = useBasket();
  const city = useCity(restaurantId);
  const [choosing, setChoosing] = useState(false);
  const inCart = unitsIn(lines.filter((line) => line.restaurantId === restaurantId && line.itemId === item.id));

  function add(options: Record<string, string[]>, note: string) {
    setLines(withMore(lines, { restaurantId, itemId: item.id, options, note, quantity: 1, name: item.name }, 1));
    setChoosing(false);
  }
  return (
    <>
      <span class="grow">
        <strong>{item.name}</strong>
        {item.description && <small>{item.description}</small>}
        <small>{money(city, item.price)}</small>
      </span>
      {inCart > 0 && <Badge tone="good">{inCart} in cart</Badge>}
      {soldOut ? (
        <Badge>Sold out</Badge>
      ) : (
        <button
          aria-label={`Add ${item.name}`}
          disabled={!orderable}
          onClick={() => (item.options ? setChoosing(true) : add({}, ""))}
          children="Add"
        />
      )}
      {choosing && <OptionsDialog item={item} add={add} close={() => setChoosing(false)} />}
    </>
  );
}

type Group = NonNullable<Item["options"]>[number];

function ruleOf({ min, max }: Group) {
  if (min === max) return `choose ${min}`;
  return min === 0 ? `up to ${max}` : `choose ${min} to ${max}`;
}

function OptionsDialog({
  item,
  add,
  close,
}: {
  item: Item;
  add(options: Record<string, string[]>, note: string): void;
  close(): void;
}) {
  const { city } = useBasket();
  const [unmet, setUnmet] = useState<Group>();
  const groups = item.options ?? [];

  function submit(form: Filled) {
    const picks = groups.map((group, i) => ({ group, ids: form.all(`group-${i}`).filter(Boolean) }));
    const wrong = picks.find(({ group, ids }) => ids.length < group.min || ids.length > group.max);
    if (wrong) setUnmet(wrong.group);
    else
      add(
        Object.fromEntries(picks.filter(({ ids }) => ids.length).map(({ group, ids }) => [group.id, ids])),
        form.text("note"),
      );
  }
  return (
    <Dialog title={item.name} confirm="Add to cart" close={close} submit={submit}>
      {groups.map((group, i) => (
        <fieldset key={group.id}>
          <legend>
            <strong>{group.name}</strong> <span class="quiet">{ruleOf(group)}</span>
          </legend>
          {group.max === 1 && group.min === 0 && (
            <label class="option">
              <input type="radio" name={`group-${i}`} value="" defaultChecked /> <span class="grow">No preference</span>
            </label>
          )}
          {group.choices.map((choice) => (
            <label key={choice.id} class="option">
              <input type={group.max === 1 ? "radio" : "checkbox"} name={`group-${i}`} value={choice.id} />
              <span class="grow">{choice.name}</span>
              {choice.price !== 0 && <span class="quiet">+{money(city, choice.price)}</span>}
            </label>
          ))}
        </fieldset>
      ))}
      <Field label="Note for the kitchen (optional)">
        <input name="note" maxLength={500} />
      </Field>
      {unmet && <p class="notice bad" role="alert" children={`${unmet.name}: ${ruleOf(unmet)}.`} />}
    </Dialog>
  );
}
