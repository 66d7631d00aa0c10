import { QueryClientProvider, useQuery } from "@tanstack/preact-query";
import { render } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { Route, Router, Switch } from "wouter-preact";
import { CourierApp } from "./courier/CourierApp";
import { CustomerApp } from "./customer/CustomerApp";
import { KitchenApp } from "./kitchen/KitchenApp";
import { fixed, newQueryClient } from "./lib/queries";
import { loadSite, SiteContext } from "./lib/site";
import { OpsApp } from "./ops/OpsApp";
import { Gate } from "./ui/Gate";
import { Empty, Loaded } from "./ui/States";
import "./styles/index.css";

function Apps() {
  return (
    <Router base="/console">
      <Switch>
        <Route path="/customer" nest>
          <Gate app="Customer" children={<CustomerApp />} />
        </Route>
        <Route path="/kitchen" nest>
          <Gate app="Kitchen" children={<KitchenApp />} />
        </Route>
        <Route path="/courier" nest>
          <Gate app="Courier" children={<CourierApp />} />
        </Route>
        <Route>
          <Gate app="Ops" children={<OpsApp />} />
        </Route>
      </Switch>
    </Router>
  );
}

function Root() {
  const site = useQuery({ queryKey: ["site"], queryFn: loadSite, ...fixed });
  const [bug] = useErrorBoundary(reportError);
  if (bug) {
    return (
      <Empty title="This page has gone wrong">
        <button onClick={() => location.reload()}>Load it again</button>
      </Empty>
    );
  }
  return <Loaded query={site}>{(data) => <SiteContext.Provider value={data} children={<Apps />} />}</Loaded>;
}

render(<QueryClientProvider client={newQueryClient()} children={<Root />} />, document.body);
