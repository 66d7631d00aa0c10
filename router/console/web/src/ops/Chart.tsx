import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import type { City } from "../lib/api";
import { exactTime } from "../lib/format";
import { shownSeconds, type Sample } from "./samples";

interface Props {
  city: City;
  title: string;
  samples: Sample[];
  series: Record<string, (sample: Sample) => number | null>;
}

const height = 72;
/** A chart with few samples covers a shorter time, so that they are wide enough to see. */
const leastSeconds = 20;

const span = (first: number, last: number): [number, number] => [
  Math.max(last - shownSeconds, Math.min(first, last - leastSeconds)),
  last,
];

const figure = (value: number | null | undefined) =>
  value?.toLocaleString(undefined, { maximumFractionDigits: value < 10 ? 1 : 0 }) ?? "–";

/** The last two minutes of a few figures, with the newest of each as its legend. */
export function Chart({ city, title, samples, series }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>();
  const entries = Object.entries(series);
  const columns: uPlot.AlignedData = [
    samples.map((sample) => sample.at),
    ...entries.map(([, read]) => samples.map(read)),
  ];

  useLayoutEffect(() => {
    const holder = element.current!;
    const colour = (name: string) => getComputedStyle(holder).getPropertyValue(name);
    const axis = { stroke: colour("--quiet"), font: "10px system-ui", ticks: { show: false }, gap: 3 };
    const made = new uPlot(
      {
        width: holder.clientWidth,
        height,
        legend: { show: false },
        cursor: { show: false },
        padding: [6, 20, 0, 0],
        scales: {
          x: { time: false, range: ({ data: [times] }) => span(times[0]!, times[times.length - 1]!) },
          y: { range: (_, __, most) => [0, Math.max(most * 1.1, 2)] },
        },
        axes: [
          {
            ...axis,
            size: 16,
            space: 64,
            incrs: [10, 20, 30, 60, 120],
            grid: { show: false },
            values: (_, times) => times.map((at) => exactTime(city, at * 1000)),
          },
          {
            ...axis,
            size: 30,
            space: 18,
            grid: { stroke: colour("--line"), width: 1 },
            values: (_, values) => values.map((value) => value.toLocaleString(undefined, { notation: "compact" })),
          },
        ],
        series: [
          {},
          ...entries.map((_, i) => ({
            stroke: colour(`--series-${i}`),
            fill: i ? undefined : `${colour("--series-0")}18`,
            width: 1.5,
            points: { show: false },
          })),
        ],
      },
      columns,
      holder,
    );
    const sizes = new ResizeObserver(() => made.setSize({ width: holder.clientWidth, height }));
    sizes.observe(holder);
    plot.current = made;
    return () => {
      sizes.disconnect();
      made.destroy();
    };
  }, []);
  useEffect(() => plot.current?.setData(columns), [samples]);

  return (
    <figure class="chart">
      <figcaption>{title}</figcaption>
      <div ref={element} aria-hidden="true" />
      <ul class="legend">
        {entries.map(([name, read], i) => (
          <li key={name} class={`series-${i}`}>
            <b>{figure(read(samples.at(-1)!))}</b> {name}
          </li>
        ))}
      </ul>
    </figure>
  );
}
