package survey

import (
	"testing"

	"tiffin/cell/internal/citytest"
	"tiffin/geoindex"
	"tiffin/raftfsm"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/command"
)

func TestACartOutOfReachIsMeasuredAndNotRefused(t *testing.T) {
	city := citytest.New(t)
	surveyor := &Surveyor{
		Replica:  city.Replica,
		Browse:   city.Map(),
		Now:      city.Now,
		Shortage: func(geoindex.Point) int64 { return 90 },
	}
	for to, delivers := range map[catalog.Location]bool{citytest.NearBy: true, citytest.AcrossTown: false} {
		request := raftfsm.Request{Command: &command.MakeQuote{Cart: citytest.Cart(to)}}
		citytest.Must(t, surveyor.Measure(&request))
		reach := request.Survey.Reaches[0]
		if !request.Survey.InCity || reach.Delivers != delivers || reach.Shortage != 90 {
			t.Errorf("to %v, the survey is %+v", to, request.Survey)
		}
	}
}
