import { useQuery } from "@tanstack/preact-query";
import { useState } from "preact/hooks";
import { at, reply, type City, type Rules } from "../lib/api";
import { count, minorOf, words } from "../lib/format";
import { fixed, useWrite } from "../lib/queries";
import { useSession } from "../lib/session";
import { Action, MoneyInput, onSubmit, type Filled } from "../ui/Form";
import { Loaded, Trouble } from "../ui/States";
import { ruleBook, type Kind } from "./rules";

type Name = keyof Rules;

const names = Object.keys(ruleBook) as Name[];

export function RulesEditor({ city }: { city: City }) {
  const { api } = useSession();
  // Read only when the page opens: a later read would overwrite what is being typed.
  const rules = useQuery({
    queryKey: ["rules", city.id],
    queryFn: () => reply(api.GET("/cities/{id}/rules", at(city.id))),
    ...fixed,
    gcTime: 0,
  });
  return <Loaded query={rules}>{(data) => <Editor city={city} first={data} />}</Loaded>;
}

function Editor({ city, first }: { city: City; first: Rules }) {
  const [rules, setRules] = useState(first);
  const save = useWrite((api, body: Partial<Rules>) =>
    reply(api.PATCH("/cities/{id}/rules", { ...at(city.id), body })),
  );

  // Only what was changed is sent, so that two operators do not undo each other.
  function submit(form: Filled) {
    const typed = names.map((name) => [name, read(form, name, city, rules)] as const);
    save.mutate(
      Object.fromEntries(typed.filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(rules[name]))),
      { onSuccess: setRules },
    );
  }
  const changes = Object.keys(save.variables ?? {}).length;
  return (
    <form class="stack" onSubmit={onSubmit(submit)} onInput={() => save.isSuccess && save.reset()}>
      <div class="rules" key={JSON.stringify(rules)}>
        {Object.entries(Object.groupBy(names, (name) => ruleBook[name][0])).map(([group, members]) => (
          <section key={group} class="card stack tight">
            <h2>{group}</h2>
            {members.map((name) => (
              <Rule key={name} name={name} rules={rules} city={city} />
            ))}
          </section>
        ))}
      </div>
      <div class="row end dock">
        <Trouble error={save.error} />
        <span role="status">
          {save.isSuccess && (changes ? `Saved ${count(changes, "change")}.` : "Nothing has changed.")}
        </span>
        <Action class="primary" busy={save.isPending} children="Save the rules" />
      </div>
    </form>
  );
}

const listed = (text: string) => text.split(/[,;\s]+/).filter(Boolean);

function read(form: Filled, name: Name, city: City, rules: Rules): unknown {
  const text = form.text(name);
  const readers: Record<Kind, () => unknown> = {
    seconds: () => Number(text),
    number: () => Number(text),
    money: () => minorOf(city, text),
    "yes or no": () => text === "on",
    capture: () => text,
    refunds: () =>
      Object.fromEntries(Object.keys(rules.cancelRefundPercent).map((state) => [state, Number(form.text(state))])),
    dates: () => listed(text),
    pairs: () => text.split("\n").flatMap((line) => (line.trim() ? [line.split(/[,;]/).map((tag) => tag.trim())] : [])),
  };
  return readers[ruleBook[name][2]]();
}

function Rule({ name, rules, city }: { name: Name; rules: Rules; city: City }) {
  const [, label, kind] = ruleBook[name];
  const value = rules[name];
  const title = (
    <span>
      {label}
      <small>{name}</small>
    </span>
  );
  if (kind === "refunds") {
    return (
      <fieldset class="rule long">
        <legend>{title}</legend>
        <div class="quarters">
          {Object.entries(rules.cancelRefundPercent).map(([state, percent]) => (
            <label key={state}>
              <small>{words(state)}</small>
              <input name={state} type="number" min={0} max={100} required defaultValue={percent} />
            </label>
          ))}
        </div>
      </fieldset>
    );
  }
  const whole = <input name={name} type="number" min={0} required defaultValue={String(value)} />;
  const inputs = {
    number: whole,
    seconds: whole,
    money: <MoneyInput name={name} city={city} minor={Number(value)} required />,
    "yes or no": <input name={name} type="checkbox" defaultChecked={value === true} />,
    capture: (
      <select name={name}>
        <option value="on_accept" selected={value === "on_accept"} children="on acceptance" />
        <option value="on_delivery" selected={value === "on_delivery"} children="on delivery" />
      </select>
    ),
    dates: (
      <textarea
        name={name}
        placeholder="One on each line, such as 2030-12-25"
        defaultValue={rules.holidays.join("\n")}
      />
    ),
    pairs: (
      <textarea
        name={name}
        placeholder="A pair on each line, such as hot, frozen"
        defaultValue={rules.keepApart.map((pair) => pair.join(", ")).join("\n")}
      />
    ),
  };
  return (
    <label class={kind === "dates" || kind === "pairs" ? "rule long" : "rule"}>
      {title}
      {inputs[kind]}
      <small class="unit">{kind === "money" ? city.currency : kind === "seconds" && "s"}</small>
    </label>
  );
}
