import { useEffect, useRef, useState } from "preact/hooks";
import { useRefresh } from "./queries";
import { useSession } from "./session";

const reopenMs = 2000;
const gatherMs = 40; // one change is often several events

/**
 * Listens to an order's, a kitchen's or a courier's events, and tells whether it is cut off. An event only
 * says that something has changed: the page then reads how things stand, so no outage can leave it wrong.
 */
export function useStream(path: string, named: Record<string, (data: never) => void> = {}): boolean {
  const { token } = useSession();
  const refresh = useRefresh();
  const [cutOff, setCutOff] = useState(false);
  const listeners = useRef(named);
  listeners.current = named;

  useEffect(() => {
    let source: EventSource;
    let reopening: number | undefined;
    let gathering: number | undefined;
    const changed = () => {
      clearTimeout(gathering);
      gathering = window.setTimeout(refresh, gatherMs);
    };
    const open = () => {
      source = new EventSource(`${path}?access_token=${encodeURIComponent(token)}`);
      source.onmessage = changed;
      source.onopen = () => {
        setCutOff(false);
        changed();
      };
      source.onerror = () => {
        setCutOff(true);
        // A browser resumes by itself, with Last-Event-ID, unless it was refused.
        if (source.readyState === EventSource.CLOSED) {
          reopening = window.setTimeout(open, reopenMs);
          changed();
        }
      };
      for (const name of ["estimate", "suggestion", "reload"]) source.addEventListener(name, changed);
      for (const name of Object.keys(listeners.current)) {
        source.addEventListener(name, (message) => listeners.current[name]?.(JSON.parse(message.data) as never));
      }
    };
    open();
    return () => {
      source.close();
      clearTimeout(reopening);
      clearTimeout(gathering);
    };
  }, [path, token]);
  return cutOff;
}
