package apitest

import (
	"strings"
	"testing"

	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
)

func TestAMistakeInAFilterIsRefusedWithTheNamesThatAreTaken(t *testing.T) {
	t.Parallel()
	c := start(t)
	const statement = "/restaurants/blr.dosa/statement?"
	for query, cause := range map[string]string{
		"form=2030-01-01":                 "form: unknown parameter",
		"From=2030-01-01":                 "From: unknown parameter",
		"from=2030-01-01&from=2030-01-02": "from: is given more than once",
		"from=":                           "from: is empty",
		"from":                            "from: is empty",
		"stale=":                          "stale: is empty",
		"to=2030-02-30":                   `to: must be a date such as 2030-01-31, not "2030-02-30"`,
		"format=xls":                      `format: must be json or csv, not "xls"`,
		"from=2030-01-10&to=2030-1-9":     "from: 2030-01-10 is after to, which is 2030-1-9",
	} {
		for _, app := range bothWays(c.as(dosa)) {
			app.get(statement+query).refuses(400, invalid, cause+"; this route takes from, to, format, stale")
		}
	}
	for path, cause := range map[string]string{
		"/couriers/blr.kiran/statement?too=2030-01-01": "too: unknown parameter",
		"/cities/blr/ledger?from=2030-01-01":           "from: unknown parameter",
		"/debts?customer=asha":                         "customer: unknown parameter; this route takes city, ",
		"/debts?city=blr&city=lis":                     "city: is given more than once",
		"/debts?limit=many":                            "limit: must be a whole number from 1",
		"/cities/blr/payments?state=failed":            "state: unknown parameter",
		"/cities/blr/couriers?name=kiran":              "name: unknown parameter",
		"/cities/blr/feed?since=":                      "since: is empty",
		"/cities/blr/feed?since=noon":                  "since: must be an RFC 3339 time",
		"/support/orders?customerId=":                  "customerId: is empty",
		"/support/orders?stuck=":                       "stuck: is empty",
		"/support/orders?flag=a&flag=b":                "flag: is given more than once",
	} {
		c.as(operator).get(path).refuses(400, invalid, cause)
	}
}

func TestEveryReportRefusesAParameterThatItDoesNotDeclare(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	for _, route := range api.Routes {
		if !route.IsReport() {
			continue
		}
		request, _ := requestFor(route, id)
		separator := "?"
		if strings.Contains(request, "?") {
			separator = "&"
		}
		c.as(ownerOf(route)).do(request+separator+"colour=red", "").refuses(400, invalid, "colour: unknown parameter")
	}
}

func TestWhatReleasedAppsAddToAQueryIsStillTaken(t *testing.T) {
	t.Parallel()
	c := start(t)
	id := c.place(dosaCart, visa)
	for path, who := range map[string]order.Actor{
		"/restaurants?lat=12.97&lng=77.59&_=1": anyone,
		"/restaurants/blr.dosa?_=1":            anyone,
		"/orders?city=blr&_=1":                 asha,
		"/orders/" + id + "?_=1":               asha,
		"/restaurants/blr.dosa/orders?_=1":     dosa,
		"/cities/blr/rules?_=1":                operator,
	} {
		c.as(who).loosely().get(path).is(200, "")
	}
	c.play(id, []step{
		{operator, "GET /cities/blr/restaurants?q=&cursor=", "", 200, `{"restaurants":[{},{}]}`},
		{operator, "GET /cities/blr/feed?cursor=&since=2030-01-07T17:30:00+05:30", "", 200, ""},
		{support, "GET /support/orders?live&stale", "", 200, `{"orders":[{}]}`},
		{dosa, "GET /restaurants/blr.dosa/statement?from=2030-1-9&to=2030-01-10&format=JSON&", "", 200, ""},
	})
	c.as(anyone).loosely().stream("/restaurants/blr.dosa/events?_=1&access_token=" + c.token(dosa)).wantEvents("PAID")
}
