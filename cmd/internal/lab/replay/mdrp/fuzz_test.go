package mdrp

import (
	"slices"
	"strings"
	"testing"
)

func FuzzRead(f *testing.F) {
	names := []string{"restaurants.txt", "orders.txt", "couriers.txt", "instance_parameters.txt"}
	f.Add(uint8(0), "\ufeffKitchens\r\nRestaurant;X;Y\r\n\"r1\";1e2;-.5\r\n")
	f.Add(uint8(1), plainOrders)
	f.Add(uint8(2), "courier x y on_time off_time\nc1 5 6 700 800\nc2 0 0 0 1\n")
	f.Add(uint8(3), paramsHeader+"320\t4\t4\n")
	f.Fuzz(func(t *testing.T, pick uint8, text string) {
		dir := dayWith(t, names[int(pick)%len(names)], text)
		day, err := Read(dir)
		if err != nil {
			if !strings.HasPrefix(err.Error(), dir) || !strings.Contains(err.Error(), ".txt:") {
				t.Errorf("%q names no file", err)
			}
			return
		}
		places := slices.Clone(day.Restaurants)
		for _, o := range day.Orders {
			places = append(places, &o.Place)
			if o.ReadyAt < o.PlacedAt || !slices.Contains(day.Restaurants, o.Restaurant) {
				t.Errorf("accepted the order %+v", o)
			}
		}
		for _, c := range day.Couriers {
			places = append(places, &c.Place)
			if c.OffAt < c.OnAt {
				t.Errorf("accepted the shift %+v", c)
			}
		}
		named := map[string]bool{}
		for _, p := range places {
			minutes := day.TravelMinutes(places[0], p)
			inReach := minutes >= 0 && minutes <= lastMinute
			if !inReach || named[p.Name] || len(strings.Fields(p.Name)) != 1 {
				t.Errorf("accepted the place %+v, %v minutes away", p, minutes)
			}
			named[p.Name] = true
		}
	})
}
