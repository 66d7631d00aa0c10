package roads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/sony/gobreaker/v2"

	"tiffin/configs"
	"tiffin/geoindex"
)

const (
	failuresToOpen = 5
	probeAfter     = 5 * time.Second
	maxReplyBytes  = 1 << 20
	maxSeconds     = 24 * 60 * 60
	// snapMeters allows for a cell's centre lying in a park. With no limit, OSRM
	// gives a time even for a point that is off its map.
	snapMeters = "500"
)

// A healthy server refuses a whole table with these errors. Part of the table may still be available.
var (
	errOffRoad = errors.New("a point is far from any road")
	errTooBig  = errors.New("the table is too big")
)

// osrm asks a server for tables, behind a timeout and a breaker.
type osrm struct {
	url      string
	client   *http.Client
	breaker  *gobreaker.CircuitBreaker[[]answer]
	log      *slog.Logger
	failures atomic.Uint64
}

func newOSRM(config configs.Maps, log *slog.Logger) *osrm {
	timeout := time.Duration(cmp.Or(config.Timeout, configs.DefaultNode().Maps.Timeout))
	return &osrm{
		url: config.OSRMURL,
		log: log,
		client: &http.Client{
			Timeout: timeout,
			Transport: &http.Transport{
				Proxy: http.ProxyFromEnvironment,
				// Connecting carries on after its request has timed out, so it needs limits of its own.
				DialContext:            (&net.Dialer{Timeout: timeout}).DialContext,
				TLSHandshakeTimeout:    timeout,
				IdleConnTimeout:        time.Minute,
				MaxResponseHeaderBytes: maxReplyBytes,
			},
			// Following a redirect would send the city's places to a host that nobody configured.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		breaker: gobreaker.NewCircuitBreaker[[]answer](gobreaker.Settings{
			Timeout:      probeAfter,
			ReadyToTrip:  func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= failuresToOpen },
			IsSuccessful: isAnswer,
			// A request is cancelled when the node stops leading, which says nothing about the server.
			IsExcluded: func(err error) bool { return errors.Is(err, context.Canceled) },
		}),
	}
}

func isAnswer(err error) bool {
	return err == nil || errors.Is(err, errOffRoad) || errors.Is(err, errTooBig)
}

func (o *osrm) breakerOpen() bool { return o.breaker.State() != gobreaker.StateClosed }

// table returns one answer for each block, or an error.
func (o *osrm) table(ctx context.Context, r row, blocks []geoindex.Point) ([]answer, error) {
	wasOpen := o.breakerOpen()
	answers, err := o.breaker.Execute(func() ([]answer, error) {
		answers, err := o.ask(ctx, r, blocks)
		if !isAnswer(err) {
			if ctx.Err() != nil {
				return nil, context.Canceled // whatever cause it ended with
			}
			o.failures.Add(1)
		}
		return answers, err
	})
	switch open := o.breakerOpen(); {
	case open && !wasOpen:
		o.log.Warn("the maps server is failing; new travel times come from distance", "error", err)
	case wasOpen && !open:
		o.log.Info("the maps server is back")
	}
	return answers, err
}

func (o *osrm) ask(ctx context.Context, r row, blocks []geoindex.Point) ([]answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, o.url+tablePath(r, blocks), nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	response, err := o.client.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch status := response.StatusCode; {
	case status != http.StatusOK && status != http.StatusBadRequest: // OSRM's own codes come with 400
		return nil, fmt.Errorf("HTTP status %d", status)
	case err != nil:
		return nil, fmt.Errorf("read the reply: %w", err)
	case len(body) > maxReplyBytes:
		return nil, fmt.Errorf("the reply is over %d bytes", maxReplyBytes)
	}
	return readTable(body, r.direction, len(blocks))
}

// withoutURL keeps a hundred coordinates out of the log.
func withoutURL(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}
	return err
}

// tablePath puts the kitchen at index 0, and longitudes first. OSRM ignores the
// profile's name: the vehicle is fixed when its data is prepared.
func tablePath(r row, blocks []geoindex.Point) string {
	var points, indexes, radiuses []string
	for i, p := range append([]geoindex.Point{r.kitchen}, blocks...) {
		points = append(points, fmt.Sprintf("%.6f,%.6f", p.Lng, p.Lat))
		indexes = append(indexes, strconv.Itoa(i))
		radiuses = append(radiuses, snapMeters)
	}
	sources, destinations := "0", strings.Join(indexes[1:], ";")
	if r.direction == toKitchen {
		sources, destinations = destinations, sources
	}
	return "/table/v1/driving/" + strings.Join(points, ";") +
		"?sources=" + sources + "&destinations=" + destinations + "&radiuses=" + strings.Join(radiuses, ";")
}

func readTable(body []byte, d direction, blocks int) ([]answer, error) {
	var reply struct {
		Code      string       `json:"code"`
		Durations [][]*float64 `json:"durations"` // a null read as 0 would be the shortest trip
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, fmt.Errorf("decode the reply: %w", err)
	}
	answers := make([]answer, blocks)
	switch reply.Code {
	case "Ok":
	case "NoRoute", "NoTable":
		return answers, nil
	case "NoSegment":
		return nil, errOffRoad
	case "TooBig":
		if blocks > 1 {
			return nil, errTooBig
		}
		fallthrough
	default:
		return nil, fmt.Errorf("the reply has the code %.40q", reply.Code)
	}
	sources, destinations := 1, blocks
	if d == toKitchen {
		sources, destinations = blocks, 1
	}
	ragged := func(line []*float64) bool { return len(line) != destinations }
	if len(reply.Durations) != sources || slices.ContainsFunc(reply.Durations, ragged) {
		return nil, fmt.Errorf("the reply is not a table of %d by %d", sources, destinations)
	}
	for i, seconds := range slices.Concat(reply.Durations...) {
		// An absurd time is dropped by itself. Otherwise one flaw in the map would fail every batch that met it.
		if seconds != nil && *seconds >= 0 && *seconds <= maxSeconds {
			answers[i] = answer{seconds: int64(math.Round(*seconds)), known: true}
		}
	}
	return answers, nil
}
