package apitest

import (
	"strings"
	"testing"
)

func TestProbesNeedNoToken(t *testing.T) {
	t.Parallel()
	for _, app := range bothWays(startEmpty(t).as(anyone)) {
		app.get("/livez").is(200, "")
		app.get("/readyz").is(200, "")
	}
}

func TestStatusIsForTheCitysOperators(t *testing.T) {
	t.Parallel()
	c := start(t)
	status := func() reply { return c.as(operator).atNode().get("/status") }
	before := status().is(200, `{"id":"blr-1","city":"blr","role":"leader","leader":"blr-1"}`)
	c.quote(dosaCart)
	if after := status(); after.at("appliedIndex").(float64) <= before.at("appliedIndex").(float64) || after.at("term").(float64) < 1 {
		t.Errorf("before a write %s\nand after it %s", before, after)
	}
	c.as(anyone).atNode().get("/status").refuses(401, "unauthenticated", "Authorization")
	c.as(support).atNode().get("/status").refuses(403, "forbidden", "Authorization")
	c.as(anyone).bearing(c.token(operator, "lis")).atNode().get("/status").refuses(403, "forbidden", "Authorization")
}

func TestMetricsCountWhatHappened(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.quote(dosaCart)
	c.as(asha).stream("/orders/" + c.place(dosaCart, visa) + "/events").wantEvents("PLACED")
	c.as(anyone).get("/restaurants/blr.gone").is(404, "")
	metrics := c.as(anyone).atNode().get("/metrics").is(200, "").body
	metrics = strings.NewReplacer(`{city="blr"}`, "", `city="blr",`, "").Replace(metrics)
	for _, line := range []string{
		"tiffin_leader 1", "tiffin_open_quotes 1", "tiffin_live_orders 1", "tiffin_open_provider_calls 0", "tiffin_open_streams 1",
		`tiffin_http_replies_total{route="quote",status="201"} 2`,
		`tiffin_http_replies_total{route="getRestaurant",status="404"} 1`,
		`tiffin_http_reply_seconds_count{route="place"} 1`,
	} {
		if !strings.Contains(metrics, "\n"+line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
}
