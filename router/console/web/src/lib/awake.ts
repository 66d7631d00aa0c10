import { useEffect } from "preact/hooks";

/** Keeps the screen on, where the browser allows it. A page that sleeps hears of no order. */
export function useAwake(wanted: boolean) {
  useEffect(() => {
    if (!wanted) return;
    let lock: Promise<WakeLockSentinel | void> | undefined;
    const take = () => (lock = navigator.wakeLock?.request().catch(() => {}));
    take();
    document.addEventListener("visibilitychange", take); // hiding the page lets go of it
    return () => {
      document.removeEventListener("visibilitychange", take);
      void lock?.then((held) => held?.release());
    };
  }, [wanted]);
}
