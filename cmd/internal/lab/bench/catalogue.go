package bench

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/rules"
)

// readMenus measures reads of menus. Each reply must equal the first that was read.
func readMenus(ctx context.Context, r *rig) (*Result, error) {
	t, err := r.buildTown(ctx, r.Restaurants)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(t.shops))
	menus := make([][]byte, len(t.shops))
	err = r.forEach(ctx, len(t.shops), func(conn *connection, i int) error {
		paths[i] = fmt.Sprintf("/restaurants/%s/menus/%d", t.shops[i].id, t.shops[i].menuVersion)
		body, err := conn.call(request{method: http.MethodGet, path: paths[i]}, http.StatusOK)
		menus[i] = bytes.Clone(body)
		if err == nil && (field(body, "restaurantId") != t.shops[i].id || len(body) < r.MenuBytes) {
			return fmt.Errorf("%s gave %.300s", paths[i], body)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	result := r.saturate(ctx, manyClients, func(u *user) error {
		i := u.random.IntN(len(paths))
		body, err := u.call(request{method: http.MethodGet, path: paths[i]}, http.StatusOK)
		if err == nil && !bytes.Equal(body, menus[i]) {
			return fmt.Errorf("%s has changed", paths[i])
		}
		return err
	})
	result.sample = menus[0]
	for _, path := range paths {
		result.requests = append(result.requests, request{method: http.MethodGet, path: path})
	}
	result.add("bytes in a reply", float64(len(result.sample)))
	return result, nil
}

// listing is a reply that is kept to be checked afterwards, since checking it takes far longer than getting it.
type listing struct {
	at   geoindex.Point
	body []byte
}

func (t *town) browseSomewhere(random *rand.Rand) (geoindex.Point, request) {
	at, _ := t.zone.RandomPoint(random)
	at = geoindex.Point{Lat: math.Round(at.Lat*1e6) / 1e6, Lng: math.Round(at.Lng*1e6) / 1e6}
	lat := strconv.FormatFloat(at.Lat, 'f', -1, 64)
	lng := strconv.FormatFloat(at.Lng, 'f', -1, 64)
	return at, request{method: http.MethodGet, path: "/restaurants?lat=" + lat + "&lng=" + lng}
}

// browse measures lists of restaurants. It never asks about a point again while its list could be in a cache.
func browse(ctx context.Context, r *rig) (*Result, error) {
	const (
		keepOneIn    = 500
		pointsForWrk = 300_000
	)
	t, err := r.buildTown(ctx, r.Restaurants)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var kept []listing
	result := r.saturate(ctx, manyClients, func(u *user) error {
		at, query := t.browseSomewhere(u.random)
		body, err := u.call(query, http.StatusOK)
		if err != nil {
			return err
		}
		if !bytes.HasPrefix(body, []byte(`{"restaurants":[`)) {
			return fmt.Errorf("%s gave %.300s", query.path, body)
		}
		mu.Lock()
		defer mu.Unlock()
		if len(kept) == 0 || u.random.IntN(keepOneIn) == 0 {
			kept = append(kept, listing{at, bytes.Clone(body)})
		}
		return nil
	})
	for _, one := range kept {
		if err := t.check(one); err != nil {
			result.Wrong++
			result.FirstWrong = err.Error()
		}
	}
	slices.SortFunc(kept, func(a, b listing) int { return len(a.body) - len(b.body) })
	if len(kept) > 0 {
		result.sample = kept[len(kept)/2].body
	}
	result.add("bytes in a reply", float64(len(result.sample)))
	random := rand.New(rand.NewPCG(8, 8))
	for r.Peers != "" && len(result.requests) < pointsForWrk {
		_, query := t.browseSomewhere(random)
		result.requests = append(result.requests, query)
	}
	result.add("replies checked against every restaurant", float64(len(kept)))
	return result, nil
}

// listingsFor ranks every restaurant that delivers to a point, by brute force and under the default rules.
func (t *town) listingsFor(at geoindex.Point) (all []api.Listing) {
	usual := rules.Default()
	for _, s := range t.shops {
		meters := int64(math.Ceil(geoindex.Meters(s.at, at)))
		if t.zone.Contains(at) && meters <= radiusMeters {
			minutes := order.MinutesWith(order.LeadSeconds(s.prepSeconds, &usual), meters, &usual)
			all = append(all, api.Listing{ID: s.id, ETAMinutes: minutes})
		}
	}
	slices.SortFunc(all, func(a, b api.Listing) int {
		return cmp.Or(a.ETAMinutes-b.ETAMinutes, strings.Compare(a.ID, b.ID))
	})
	return all
}

// check tests that a page lists the quickest restaurants. An attached city has other restaurants and its own rules,
// so there it tests only that a complete list has every one that delivers.
func (t *town) check(reply listing) error {
	var page api.Listings
	if err := json.Unmarshal(reply.body, &page); err != nil {
		return err
	}
	all := t.listingsFor(reply.at)
	same := func(a, b api.Listing) bool { return a.ID == b.ID && a.ETAMinutes == b.ETAMinutes }
	if t.Attach == "" && !slices.EqualFunc(page.Restaurants, all[:min(len(all), api.UsualListings)], same) {
		return fmt.Errorf("the list for %v is not of the quickest restaurants that deliver there", reply.at)
	}
	for _, delivering := range all {
		isIt := func(shown api.Listing) bool { return shown.ID == delivering.ID }
		if page.NextCursor == nil && !slices.ContainsFunc(page.Restaurants, isIt) {
			return fmt.Errorf("the list for %v lacks %s", reply.at, delivering.ID)
		}
	}
	return nil
}
