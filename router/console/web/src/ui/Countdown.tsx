import { useNow } from "../lib/clock";

export function Countdown({ until, urgentSeconds }: { until: string; urgentSeconds: number }) {
  const left = Math.max(0, Math.ceil((Date.parse(until) - useNow()) / 1000));
  return (
    <span class={`countdown ${left <= urgentSeconds ? "urgent" : ""}`} role="timer" aria-label={`${left} seconds left`}>
      {Math.floor(left / 60)}:{String(left % 60).padStart(2, "0")}
    </span>
  );
}
