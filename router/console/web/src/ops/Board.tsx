import { useLocation, useSearchParams } from "wouter-preact";
import type { City } from "../lib/api";
import { onSubmit, type Filled } from "../ui/Form";
import { Heading } from "../ui/Frame";
import { FoundOrders, LiveOrders, type Search } from "./Orders";

const keys = { orderId: "Order", customerId: "Customer", restaurantId: "Restaurant", courierId: "Courier" };
const kinds = { all: "Live or ended", live: "Live", stuck: "Stuck", flagged: "Flagged" };

const wholeId = /^\d{10,}(-\d+)?$/;

export function Board({ cities }: { cities: City[] }) {
  const [asked, ask] = useSearchParams();
  const [, navigate] = useLocation();
  const [by, id, kind, city] = [
    asked.get("by") ?? "orderId",
    asked.get("id"),
    asked.get("kind"),
    asked.get("city") || undefined,
  ];
  const search: Search = {
    city,
    ...(id && (by === "orderId" ? { ticket: id } : { [by]: id })),
    ...(kind && kind !== "all" && { [kind]: true }),
  };

  function submit(form: Filled) {
    if (form.text("by") === "orderId" && wholeId.test(form.text("id"))) navigate(`/orders/${form.text("id")}`);
    else ask(Object.fromEntries(["by", "id", "kind", "city"].map((name) => [name, form.text(name)])));
  }
  return (
    <>
      <Heading
        title={kind ? "Orders found" : "Live orders"}
        note={kind ? "Newest first." : "Stuck and flagged ones come first."}
      >
        {kind && <button onClick={() => ask({})}>Back to live orders</button>}
      </Heading>
      <form key={String(asked)} class="row search" role="search" onSubmit={onSubmit(submit)}>
        <Choice name="by" label="Search by" options={keys} value={by} />
        <input
          name="id"
          type="search"
          aria-label="Id"
          placeholder="An id such as blr.dosa-corner, or a ticket such as #4821"
          defaultValue={id ?? ""}
        />
        <Choice name="kind" label="Which orders" options={kinds} value={kind} />
        <Choice
          name="city"
          label="City"
          options={{ "": "Every city", ...Object.fromEntries(cities.map((each) => [each.id, each.name])) }}
          value={city}
        />
        <button class="primary">Search</button>
      </form>
      {kind ? <FoundOrders search={search} /> : <LiveOrders />}
    </>
  );
}

function Choice({
  name,
  label,
  options,
  value,
}: {
  name: string;
  label: string;
  options: Record<string, string>;
  value: string | null | undefined;
}) {
  return (
    <select name={name} aria-label={label}>
      {Object.entries(options).map(([key, text]) => (
        <option key={key} value={key} selected={key === value} children={text} />
      ))}
    </select>
  );
}
