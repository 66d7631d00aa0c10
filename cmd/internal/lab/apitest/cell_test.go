package apitest

import (
	"strings"
	"testing"

	"tiffin/cell/repair"
	"tiffin/configs"
)

func TestACellOfOneKeepsItsOnlyMember(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.place(dosaCart, visa)
	c.play("", []step{
		{operator, "PUT /cities/blr/members/blr-1", `{}`, 204, ""},
		{operator, "DELETE /cities/blr/members/blr-9", "", 204, ""},
		{operator, "DELETE /cities/blr/members/blr-1", "", 409, `{"code":"wrong_state"}`},
		{operator, "PUT /cities/blr/leader", `{"member":"blr-1"}`, 204, ""},
		{operator, "PUT /cities/blr/leader", `{"member":"blr-9"}`, 404, `{"code":"not_found"}`},
		{operator, "GET /cities/blr/cell", "", 200, `{"leader":"blr-1","failuresTolerable":0,
			"members":[{"id":"blr-1","role":"leader","voter":true}],"backlog":{"liveOrders":1}}`},
	})
}

func TestAnAuditReportsOnEachReplica(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.place(dosaCart, visa)
	id := c.as(operator).do("POST /cities/blr/audits", "").is(201, `{"replicas":[]}`).text("auditId")
	c.as(operator).awaitReply("/cities/blr/audits/"+id, `{"replicas":[{"node":"blr-1","report":{"orders":1,"violations":0,"listed":[]}}]}`)
}

func TestARestoredCityPausesPaymentsUntilItIsTold(t *testing.T) {
	t.Parallel()
	before := start(t)
	before.as(operator).get("/cities/blr/recovery").is(200, `{"at":"<absent>","paymentsPaused":false}`)
	backup := before.as(operator).get("/cities/blr/backup").is(200, "").body

	c := startEmpty(t, func(config *configs.Node) {
		_, err := repair.Restore(t.Context(), *config, strings.NewReader(backup), func(string, int64, int64) {})
		must(t, err)
	})
	at := c.as(operator).get("/cities/blr/recovery").is(200, `{"paymentsPaused":true}`).text("at")
	c.as(operator).do("POST /cities/blr/recovery/resume-payments", "").is(200, `{"at":"`+at+`","paymentsPaused":false}`)
}
