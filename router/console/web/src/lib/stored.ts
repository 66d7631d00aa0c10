import { useEffect, useState } from "preact/hooks";

/** State that outlasts a reload, and that other tabs see. */
export function useStored<Value>(key: string, initial: Value, storage = localStorage): [Value, (value: Value) => void] {
  const name = `tiffin.${key}`;
  const read = (): Value => JSON.parse(storage.getItem(name) ?? "null") ?? initial;
  const [value, setValue] = useState(read);
  useEffect(() => {
    const follow = (event: StorageEvent) => event.key === name && setValue(read());
    addEventListener("storage", follow);
    return () => removeEventListener("storage", follow);
  }, [name]);
  return [
    value,
    (next) => {
      storage.setItem(name, JSON.stringify(next ?? null));
      setValue(next);
    },
  ];
}
