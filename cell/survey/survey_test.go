package survey

import (
	"strings"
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

func TestOnlyANewZoneIsRefusedForCrossingItself(t *testing.T) {
	city := citytest.New(t)
	surveyor := &Surveyor{Replica: city.Replica, Browse: city.Map()}
	put := &command.PutRestaurant{ID: citytest.KitchenID, Profile: catalog.Profile{
		Name:         "Dosa House",
		Kind:         catalog.KindRestaurant,
		Location:     citytest.AtKitchen,
		RadiusMeters: 5000,
		Zone:         []byte(`{"type":"Polygon","coordinates":[[[73,18],[74,19],[74,18],[73,19],[73,18]]]}`),
	}}
	err := surveyor.Measure(&raftfsm.Request{Command: put})
	if err == nil || !strings.Contains(err.Error(), "zone: the polygon crosses itself at latitude 18.5, longitude 73.5") {
		t.Errorf("a new zone gives %v", err)
	}
	city.Do(put)
	citytest.Must(t, surveyor.Measure(&raftfsm.Request{Command: put}))
}
