package planner

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"tiffin/geoindex"
	"tiffin/raftfsm/order"
)

// randomCity is a square of some kilometres a side, with a kitchen for every few jobs.
func randomCity(seed uint64, jobs, couriers int, kilometres float64) *Situation {
	random := rand.New(rand.NewPCG(seed, 0))
	somewhere := func(around geoindex.Point, kilometres float64) geoindex.Point {
		return geoindex.Point{
			Lat: around.Lat + (random.Float64()-0.5)*kilometres/111,
			Lng: around.Lng + (random.Float64()-0.5)*kilometres/105,
		}
	}
	s := &Situation{Rules: usual, Pressure: float64(jobs) / float64(couriers)}
	for i := range 1 + jobs/3 {
		s.Hotspots = append(s.Hotspots, Hotspot{Kitchen{fmt.Sprint("k", i), somewhere(mill.Point, kilometres)}, 1})
	}
	var lastID order.ID
	newJob := func() Job {
		lastID++
		kitchen := s.Hotspots[random.IntN(len(s.Hotspots))].Kitchen
		tag := []string{"hot", "frozen", "dry", "dry"}[random.IntN(4)]
		job := readyIn(float64(random.IntN(1500)-300), lastID, carrying(order.Load{Units: 1 + random.Int64N(15), Tags: []string{tag}}))
		job.Kitchen = kitchen
		job.Door = somewhere(kitchen.Point, 6)
		if !job.IsReady && random.IntN(2) == 0 {
			job.Cooking = Cooking{float64(random.IntN(2000)), 900, 300}
		}
		if random.IntN(5) == 0 {
			job.Passes = []Pass{{fmt.Sprint("c", random.IntN(couriers)), 5}}
		}
		return job
	}
	for range jobs {
		s.Jobs = append(s.Jobs, newJob())
	}
	for i := range couriers {
		c := Courier{
			ID:                 fmt.Sprint("c", i),
			Point:              somewhere(mill.Point, kilometres),
			ShiftEnd:           math.Inf(1),
			Capacity:           1 + random.Int64N(4),
			Online:             true,
			ReadyForSuggestion: true,
		}
		switch random.IntN(6) {
		case 0:
			c.FreeIn, c.Online = float64(random.IntN(900)), false
		case 1:
			c.Held, c.FreeIn = []Job{newJob()}, float64(random.IntN(300))
			c.Point = c.Held[0].Kitchen.Point
		case 2:
			c.ShiftEnd = float64(random.IntN(900))
		}
		s.Couriers = append(s.Couriers, c)
	}
	return s
}

func TestEveryOfferCanBeCarriedOutAndEveryPlanRepeated(t *testing.T) {
	bundles := 0
	for seed := range uint64(150) {
		s := randomCity(seed, 1+int(seed)%40, 1+int(seed)%23, 4)
		plan := Make(s)
		if !reflect.DeepEqual(plan, Make(s)) {
			t.Fatalf("seed %d: two plans differ", seed)
		}
		offered := map[string]bool{}
		for _, offer := range plan.Offers {
			if fault := faultIn(s, offer, offered); fault != "" {
				t.Fatalf("seed %d: %s: %+v", seed, fault, offer)
			}
			bundles += min(len(offer.Drops)-1, 1)
		}
	}
	if bundles < 20 {
		t.Errorf("only %d offers were bundles", bundles)
	}
}

func faultIn(s *Situation, offer Offer, offered map[string]bool) string {
	courier := s.Couriers[slices.IndexFunc(s.Couriers, func(c Courier) bool { return c.ID == offer.CourierID })]
	if !courier.Online || offered[courier.ID] || len(offer.Drops) <= len(courier.Held) {
		return "its courier cannot answer, has another, or gains nothing"
	}
	offered[courier.ID] = true
	jobs := append(slices.Clone(s.Jobs), courier.Held...)
	kitchens := map[Kitchen]bool{}
	var cargo order.Cargo
	for _, drop := range offer.Drops {
		job := jobs[slices.IndexFunc(jobs, func(job Job) bool { return job.ID == drop.ID })]
		var fits bool
		cargo, fits = cargo.With(job.Cargo, courier.Capacity, usual)
		held := len(courier.Held) > 0 && job.ID == courier.Held[0].ID
		kitchens[job.Kitchen] = true
		switch {
		case !fits || len(kitchens) > 1:
			return "it is no bundle"
		case offered[job.ID.String()]:
			return "a job is offered twice"
		case !held && len(job.Passes) > 0 && job.Passes[0].CourierID == courier.ID:
			return "a job goes straight back"
		case drop.Pickup > courier.ShiftEnd:
			return "it is after the shift"
		}
		offered[job.ID.String()] = true
	}
	if len(courier.Held) > 0 && !offered[courier.Held[0].ID.String()] {
		return "it leaves out a job that they hold"
	}
	return ""
}

func TestACrowdAtOneKitchenIsServedByAllWhoAreIdle(t *testing.T) {
	s := &Situation{Rules: usual}
	for i := range 200 {
		s.Jobs = append(s.Jobs, readyIn(0, order.ID(i+1), carrying(order.Load{Units: 30})))
		s.Couriers = append(s.Couriers, free(fmt.Sprint("c", i), float64(i)/100))
	}
	if got := len(Make(s).Offers); got != 200 {
		t.Errorf("%d couriers have an offer", got)
	}
}
