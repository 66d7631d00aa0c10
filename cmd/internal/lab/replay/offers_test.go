package replay

import (
	"errors"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"

	"tiffin/cmd/internal/lab/replay/mdrp"
	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
)

// offered makes ana an offer of some of the village's orders at a given minute, from a cell that agrees to
// everything. calls collects what she then tells the cell.
func offered(
	t *testing.T, readyTimes ReadyTimes, now float64, names ...string,
) (s *simulation, ana *courier, offer *api.Offer, calls *[]string) {
	t.Helper()
	day, err := mdrp.Read(village)
	if err != nil {
		t.Fatal(err)
	}
	calls = new([]string)
	cell := client.Over(func(request *fasthttp.Request, response *fasthttp.Response) error {
		if rest, action := path.Split(string(request.URI().Path())); action != "clock" {
			*calls = append(*calls, instant(s.now).Clock().Format("15:04 ")+action+" "+path.Base(rest))
		}
		response.SetBodyString("{}")
		return nil
	}, "secret")
	s = newSimulation(day, &deployment{client: cell}, Conduct{ReadyTimes: readyTimes})
	for _, o := range day.Orders {
		s.byChild[o.Name] = &meal{Order: o, kitchen: s.kitchens[o.Restaurant], childID: o.Name}
	}
	s.now = now
	ana = s.couriers[slices.IndexFunc(s.couriers, func(c *courier) bool { return c.Name == "ana" })]
	offer = &api.Offer{OfferID: "offer", ChildIDs: names, Stops: []api.Stop{{Kind: api.StopPickup}}}
	for _, name := range names {
		offer.Stops = append(offer.Stops, api.Stop{Kind: api.StopDropoff, ChildID: name})
	}
	return s, ana, offer, calls
}

func TestACourierAnswersAnOfferAndCarriesItOut(t *testing.T) {
	// Ana needs five minutes to a pickup at the mill, and her shift ends at 01:00.
	for name, c := range map[string]struct {
		readyTimes ReadyTimes
		now        float64
		bundle     []string
		want       string
	}{
		"a bundle": {Known, 40, []string{"bun", "soup"},
			"00:40 accept offer, 00:45 collect bun, 00:45 collect soup, " +
				"00:54 position ana, 00:54 deliver bun, 01:13 position ana, 01:13 deliver soup"},
		"just within the shift": {Known, 55, []string{"bun"},
			"00:55 accept offer, 01:00 collect bun, 01:09 position ana, 01:09 deliver bun"},
		"too far to get there":   {Estimated, 56, []string{"bun"}, "00:56 decline offer"},
		"known to be ready late": {Known, 40, []string{"supper"}, "00:40 decline offer"},
		"turning out to be so":   {Estimated, 40, []string{"supper"}, "00:40 accept offer, 01:00 release supper"},
		"a bundle with a late one": {Estimated, 40, []string{"bun", "supper"},
			"00:40 accept offer, 01:00 release bun, 01:00 release supper"},
	} {
		s, ana, offer, calls := offered(t, c.readyTimes, c.now, c.bundle...)
		err := s.answer(ana, offer)
		for err == nil && ana.job != nil {
			err = errors.Join(s.deliver(ana), s.collect(ana))
			s.now++
		}
		got := strings.ReplaceAll(strings.Join(*calls, ", "), ana.id, ana.Name)
		if err != nil || got != c.want {
			t.Errorf("%s: got %s (%v), want %s", name, got, err, c.want)
		}
	}
}

func TestAnOfferThatTheProblemForbidsStopsTheDay(t *testing.T) {
	for want, bundle := range map[string][]string{
		"several restaurants": {"soup", "pie"},
		"is not waiting":      {"cake"},
		"0 drop-offs":         {},
	} {
		s, ana, offer, _ := offered(t, Known, 20, bundle...)
		if err := s.answer(ana, offer); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
