// Deadlines are the server's, and a tablet's own clock may be minutes out.
import { useEffect, useState } from "preact/hooks";

let aheadMs = 0;

/** The Date header has whole seconds, so a smaller difference cannot be measured. */
const leastSkewMs = 2500;

export function heardTime(response: Response) {
  const skew = Date.parse(response.headers.get("Date") ?? "") - Date.now();
  if (!Number.isNaN(skew)) aheadMs = Math.abs(skew) < leastSkewMs ? 0 : skew;
}

export const serverNow = () => Date.now() + aheadMs;

/** The server's time, with a render every second. */
export function useNow(): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return serverNow();
}
