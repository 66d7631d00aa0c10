package httpd

import (
	"tiffin/cell"
	"tiffin/cell/membership"
	"tiffin/cell/peer"
	"tiffin/configs"
	"tiffin/httpd/api"
	"tiffin/httpd/attention"
	"tiffin/httpd/view"
	"tiffin/raftfsm/state"
)

// examine describes a cell as one node sees it, and finds its concerns. Both the API and the metrics come from it.
func examine(node *cell.Node, city *configs.City, healths []membership.Health) (api.Cell, *attention.List) {
	shown := api.Cell{City: city.ID, Leader: node.Leader().ID, FailuresTolerable: membership.FailuresTolerable(healths)}
	var highestApplied uint64
	for i := range healths {
		highestApplied = max(highestApplied, healths[i].Report.Applied)
		// The version never falls, and the node that answers may be empty.
		shown.CellVersion = max(shown.CellVersion, healths[i].Report.CellVersion)
	}
	var reports []*peer.Report
	for i := range healths {
		shown.Members = append(shown.Members, showMember(&healths[i], highestApplied))
		reports = append(reports, &healths[i].Report)
	}
	now := node.Now()
	withView := func(read func(view.Viewer)) {
		node.View(func(s *state.View) { read(view.Viewer{State: s, Now: now, Money: city.MoneyStyle()}) })
	}
	withView(func(v view.Viewer) {
		shown.Backlog = v.Backlog()
		shown.OrdersPaused = v.State.CityPause().HoldsAt(now)
		shown.PaymentsPaused = v.State.Revival().PaymentsPaused
		shown.PlacedOrders = v.State.Counts().Placed
		shown.CellVersion = max(shown.CellVersion, v.State.Version())
	})

	concerns := attention.NewList(city.ID)
	concerns.AddCell(&shown, node.Clock.Now())
	concerns.AddReports(reports)
	concerns.AddCity(withView)
	return shown, concerns
}
