import { useMutation, useQuery, useQueryClient } from "@tanstack/preact-query";
import { at, reply, type Cell, type City } from "../lib/api";
import { serverNow } from "../lib/clock";
import { killLeader } from "../lib/demo";
import { count, duration, exactTime, time, words } from "../lib/format";
import { useSession } from "../lib/session";
import { useSite } from "../lib/site";
import { Badge } from "../ui/Badge";
import { Action } from "../ui/Form";
import { Loaded, Trouble } from "../ui/States";
import { Chart } from "./Chart";
import { extended, type Vitals } from "./samples";

function useVitals(cityId: string, everyMs: number) {
  const { api } = useSession();
  const queries = useQueryClient();
  const queryKey = ["vitals", cityId];
  return useQuery({
    queryKey,
    async queryFn() {
      const [cell, traffic] = await Promise.all([
        reply(api.GET("/cities/{id}/cell", at(cityId))),
        reply(api.GET("/cities/{id}/traffic", at(cityId))),
      ]);
      return extended(queries.getQueryData<Vitals>(queryKey), serverNow() / 1000, cell, traffic);
    },
    refetchInterval: everyMs,
    structuralSharing: false,
  });
}

export function CellCard({ city, everyMs }: { city: City; everyMs: number }) {
  const vitals = useVitals(city.id, everyMs);
  const kill = useMutation({
    mutationFn: () => killLeader(city.id),
    retry: false,
    onSuccess: () => void vitals.refetch(),
  });
  const latest = vitals.data?.latest;
  return (
    <section class="card stack tight" aria-label={city.name}>
      <div class="row between">
        <div class="row">
          <h2>{city.name}</h2>
          {latest && <span class="quiet">{time(city, latest.at * 1000)}</span>}
          {vitals.failureReason ? <Badge tone="bad">No answer</Badge> : latest && <Health cell={latest.cell} />}
        </div>
        {useSite().demo && (
          <Action class="danger outline small" busy={kill.isPending} act={kill.mutate} children="Kill the leader" />
        )}
      </div>
      <Trouble error={kill.error} />
      <Loaded query={vitals}>
        {(data) => (
          <>
            <Nodes cell={data.latest.cell} />
            <Charts city={city} vitals={data} />
            <News city={city} vitals={data} />
          </>
        )}
      </Loaded>
    </section>
  );
}

function Health({ cell }: { cell: Cell }) {
  const allUp = cell.members.every((node) => node.role === "leader" || node.role === "follower");
  return (
    <>
      {cell.failuresTolerable < 0 ? (
        <Badge tone="bad">No majority</Badge>
      ) : !cell.leader ? (
        <Badge tone="warn">Electing</Badge>
      ) : (
        <Badge tone={allUp ? "good" : "warn"}>
          {cell.failuresTolerable ? `Can lose ${count(cell.failuresTolerable, "node")}` : "Can lose no node"}
        </Badge>
      )}
      {cell.ordersPaused && <Badge tone="warn">Orders paused</Badge>}
      {cell.paymentsPaused && <Badge tone="bad">Payments paused</Badge>}
    </>
  );
}

function Nodes({ cell }: { cell: Cell }) {
  return (
    <ul class="nodes">
      {cell.members.map((node) => (
        <li key={node.id} class={node.role} title={node.failure}>
          <span class="row between">
            <strong>{node.id}</strong>
            <span class="role">{words(node.role)}</span>
          </span>
          <small>
            {node.role === "down" ? "not answering" : `term ${node.term}, lag\u00a0${node.lagEntries.toLocaleString()}`}
          </small>
        </li>
      ))}
    </ul>
  );
}

function Charts({ city, vitals: { samples } }: { city: City; vitals: Vitals }) {
  const shared = { city, samples };
  return (
    <div class="charts">
      <Chart {...shared} title="Orders" series={{ "a minute": (s) => s.ordersPerMinute }} />
      <Chart {...shared} title="Reply time, ms" series={{ median: (s) => s.medianMs, p99: (s) => s.slowMs }} />
      <Chart
        {...shared}
        title="Backlog"
        series={{
          live: (s) => s.cell.backlog.liveOrders,
          "no courier": (s) => s.cell.backlog.waitingChildren,
          payments: (s) => s.cell.backlog.providerCalls,
        }}
      />
    </div>
  );
}

function News({ city, vitals: { handover, latest } }: { city: City; vitals: Vitals }) {
  const { oldestProviderCallSeconds: call, consumerLagSeconds: lag } = latest.cell.backlog;
  const worrySeconds = 10;
  return (
    <p class="news">
      <span role="status">
        {handover && (
          <strong>{`${handover.to} took over from ${handover.from} at ${exactTime(city, handover.at * 1000)}. `}</strong>
        )}
      </span>
      {latest.failures ? (
        <strong class="alarm">{count(latest.failures, "failed reply", "failed replies")} lately. </strong>
      ) : (
        "No failed replies. "
      )}
      {call > worrySeconds && <strong class="alarm">A payment call has waited {duration(call)}. </strong>}
      {lag > worrySeconds && <strong class="alarm">Events out are {duration(lag)} behind.</strong>}
    </p>
  );
}
