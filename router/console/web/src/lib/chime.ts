import { useEffect, useState } from "preact/hooks";

const repeatMs = 10_000;
const notes = [784, 988, 1319];

let audio: AudioContext | undefined;

function ring() {
  if (audio?.state !== "running") return;
  for (const [i, frequency] of notes.entries()) {
    const at = audio.currentTime + i * 0.16;
    const tone = new OscillatorNode(audio, { frequency, type: "triangle" });
    const fade = new GainNode(audio);
    fade.gain.setValueAtTime(0.5, at).exponentialRampToValueAtTime(0.001, at + 0.7);
    tone.connect(fade).connect(audio.destination);
    tone.start(at);
    tone.stop(at + 0.7);
  }
}

/**
 * Rings when `news` changes, and again for as long as there is any.
 * It tells whether the browser still wants a tap before it makes a sound.
 */
export function useChime(news: string | undefined): boolean {
  const [allowed, setAllowed] = useState(false);
  useEffect(() => {
    const context = (audio ??= new AudioContext());
    const wake = () => void context.resume();
    context.onstatechange = () => setAllowed(context.state === "running");
    setAllowed(context.state === "running");
    addEventListener("click", wake);
    return () => removeEventListener("click", wake);
  }, []);
  useEffect(() => {
    if (!news) return;
    ring();
    const again = setInterval(ring, repeatMs);
    return () => clearInterval(again);
  }, [news, allowed]);
  return !allowed;
}
