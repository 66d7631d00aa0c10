// The pages as a real router serves them: with no demo behind it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after, test } from "node:test";
import { confirm, desktop, fillCartWithIdli, press, see, startBrowser } from "./browser";
import { at, eventually, hostile, ok, run, startDemo } from "./demo";

const [demo, open] = await Promise.all([startDemo(), startBrowser()]);

/** Another site, which stands in for an app and for a tile server. */
async function startSite() {
  const asked: string[] = [];
  const server = createServer((request, response) => {
    asked.push(request.url!);
    response.setHeader("Content-Type", "text/html").end("<p>An app</p>");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => server.close().closeAllConnections();
  after(stop);
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, asked, stop };
}

const [site, stranger, spare] = await Promise.all([startSite(), startSite(), startSite()]);
const router = spare.url;
spare.stop();

const config = readFileSync(demo.routerFile, "utf8")
  .replace(/^listen = .*/m, `listen = "${new URL(router).host}"\ncors_origins = ["${site.url}"]`)
  .replace(/^demo_url = .*/m, `tile_url = "${site.url}/tiles/{z}/{x}/{y}.png"\ntile_credit = "${hostile}"`);
writeFileSync(`${demo.routerFile}.2`, config);

async function startRouter() {
  const stop = run("router", "--config", `${demo.routerFile}.2`);
  await eventually(() => fetch(`${router}/readyz`));
  return stop;
}
let stopRouter = await startRouter();
after(() => stopRouter());

const options = { otherHost: site.url };

test("a page takes a token of its own role, and has no demo's buttons", async (t) => {
  const page = await open(t, `${router}/console/`, { ...options, viewport: desktop });
  const signIn = async (token: string) => {
    await page.getByLabel("Token").fill(token);
    await press(page, "Sign in");
  };
  await signIn("let me in");
  await see(page, "That is not a token");
  await signIn(demo.token("customer", "asha"));
  await see(page, "That token is for the role customer");
  await signIn(`${demo.token("operator", "olu").slice(0, -8)}AAAAAAAA`);
  await see(page.getByRole("alert"), "is not signed");
  await signIn(`Bearer ${demo.token("operator", "olu")} `);
  await see(page, "Can lose 1 node");
  assert.equal(await page.getByRole("button", { name: "Kill the leader" }).count(), 0);

  await see(page.locator(".credit"), hostile);
  await eventually(() => assert.match(site.asked.join(), /\/tiles\/\d+\/\d+\/\d+\.png/));
  await press(page, "Sign out");
  await page.getByLabel("Token").waitFor();
});

test("a customer and a courier go by their phones' locations", async (t) => {
  const near = { ...options, geolocation: { latitude: 12.96, longitude: 77.61 }, permissions: ["geolocation"] };
  const customer = await open(t, `${router}/console/customer#token=${demo.token("customer", "asha")}`, near);
  await fillCartWithIdli(customer);
  assert.doesNotMatch(customer.url(), /token/);
  await see(customer, "Set your address first");
  await press(customer, /Deliver to/);
  await press(customer, "Use my location");
  await see(customer, "12.9600, 77.6100");
  await customer.getByLabel("Address", { exact: true }).fill("3 Park Lane");
  await confirm(customer, "Deliver here");
  await press(customer, "Pay ₹110.00");
  await see(customer, "Waiting for the shop to accept");
  const [{ address } = assert.fail()] = (await ok(demo.as("customer", "asha").GET("/orders"))).orders;
  assert.deepEqual(
    [address?.text, address?.lat.toFixed(3), address?.lng.toFixed(3)],
    ["3 Park Lane", "12.960", "77.610"],
  );

  const courier = await open(t, `${router}/console/courier#token=${demo.token("courier", "blr.meena")}`, near);
  await press(courier, "Go online");
  await eventually(async () => {
    const { couriers } = await ok(
      demo.operator.GET("/cities/{id}/map", { params: { path: { id: "blr" }, query: { lat: 13, lng: 77 } } }),
    );
    assert.deepEqual(
      couriers.map(({ id, lat, lng }) => [id, lat, lng]),
      [["blr.meena", 12.96, 77.61]],
    );
  });
});

test("a tablet reconnects by itself, and shows what it has missed", async (t) => {
  const tablet = await open(t, `${router}/console/kitchen#token=${demo.token("restaurant", "blr.dosa")}`, options);
  await see(tablet, "Nothing on the stove");
  await stopRouter("SIGKILL");
  await see(tablet, "Reconnecting");
  const missed = await demo.orderIdli();
  stopRouter = await startRouter();
  await press(tablet.getByRole("article", { name: await demo.ticketOf(missed) }), "Accept");
  await tablet.getByText("Reconnecting").first().waitFor({ state: "detached" });
  await eventually(async () =>
    assert.equal((await ok(demo.customer.GET("/orders/{id}", at(missed)))).children[0]?.state, "ACCEPTED"),
  );
});

test("only a configured site may call the API from a browser", async (t) => {
  const id = await demo.orderIdli();
  const callFrom = async (url: string) =>
    (await open(t, url, { otherHost: router })).evaluate(
      async ([order, token]) => {
        const streamed = await new Promise((resolve) =>
          Object.assign(new EventSource(`${order}/events?access_token=${token}`), {
            onmessage: () => resolve(true),
            onerror: () => resolve(false),
          }),
        );
        const headers = { Authorization: `Bearer ${token}`, "Idempotency-Key": "once" };
        return [
          streamed,
          await fetch(`${order}/cancel`, { method: "POST", headers }).then(
            ({ status }) => status,
            () => "blocked",
          ),
        ];
      },
      [`${router}/orders/${id}`, demo.token("customer", "you")],
    );
  assert.deepEqual(await callFrom(stranger.url), [false, "blocked"]);
  assert.deepEqual(await callFrom(site.url), [true, 200]);
});

test("somebody else's link asks before it replaces whoever is signed in", async (t) => {
  const link = (who: string) => `${router}/console/customer#token=${demo.token("customer", who)}`;
  const page = await open(t, link("asha"), options);
  await see(page.getByRole("banner"), "asha");
  await page.goto(link("stranger"));
  await confirm(page, "Stay");
  await see(page.getByRole("banner"), "asha");
  await page.goto(link("ravi"));
  await confirm(page, "Change");
  await see(page.getByRole("banner"), "ravi");
});
