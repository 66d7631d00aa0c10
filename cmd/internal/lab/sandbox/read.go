package sandbox

import (
	"bytes"
	"cmp"
	"iter"
	"net/http"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
)

const (
	defaultPageSize = 10
	maxPageSize     = 100
)

// metadataQuery is the one form of search that the sandbox knows.
var metadataQuery = regexp.MustCompile(`^metadata\[["']([^"'\\]+)["']\]:["']([^"'\\]+)["']$`)

// query is a read whose parameters have been parsed.
type query func(records) (reply, error)

// read makes the handler for one kind of query.
func (s *Sandbox) read(parse func(r *http.Request, f *form) query) handler {
	return func(r *http.Request) (answer reply, err error) {
		f := readForm(r)
		ask := parse(r, f)
		if problem := f.finish(); problem != nil {
			return *problem, nil
		}
		err = s.store.view(func(t tx) (err error) {
			answer, err = ask(records{t})
			return err
		})
		return answer, err
	}
}

func parseRetrieve(request *http.Request, f *form) query {
	id := request.PathValue("id")
	expand := f.expands(latestCharge)
	return func(r records) (reply, error) {
		in, err := load[intent](r, intentsTable, id)
		if err != nil || in == nil {
			return noSuchIntent("intent", id).reply(http.StatusNotFound), err
		}
		return success(in.object(expand)), nil
	}
}

// page is one page of a list or a search, newest first.
type page struct {
	Object   string `json:"object"`
	Data     []any  `json:"data"`
	HasMore  bool   `json:"has_more"`
	NextPage string `json:"next_page,omitempty"`
}

func pageSize(f *form) int {
	size, _ := f.amount("limit", 1)
	if size > maxPageSize {
		f.refuse("parameter_invalid_integer", "limit", "limit must be at most 100.")
	}
	return int(cmp.Or(size, defaultPageSize))
}

// fillPage takes the stored values that show accepts, until the page is full.
func fillPage[T any](stored iter.Seq[[]byte], size int, show func(*T) (object any, wanted bool)) (page, error) {
	p := page{Object: "list"}
	for data := range stored {
		var value T
		if err := json.Unmarshal(data, &value); err != nil {
			return page{}, err
		}
		if object, wanted := show(&value); wanted {
			p.HasMore = len(p.Data) == size
			if p.HasMore {
				break
			}
			p.Data = append(p.Data, object)
		}
	}
	return p, nil
}

func parseIntentList(_ *http.Request, f *form) query {
	size := pageSize(f)
	after := f.text("starting_after")
	expand := f.expands("data." + latestCharge)
	since, _ := f.amount("created[gte]", 0)
	return func(r records) (reply, error) {
		p, err := fillPage(r.before(intentsTable, after), size, func(in *intent) (any, bool) {
			return in.object(expand), in.Created >= since
		})
		return success(p), err
	}
}

func parseSearch(_ *http.Request, f *form) query {
	f.require("query")
	size := pageSize(f)
	after := f.text("page")
	expand := f.expands("data." + latestCharge)
	match := metadataQuery.FindStringSubmatch(f.text("query"))
	if match == nil {
		f.refuse("", "query", `The sandbox can only search for metadata["name"]:"value".`)
		return nil
	}
	name, value := match[1], match[2]
	return func(r records) (reply, error) {
		p, err := fillPage(containing(encode(value), r.before(intentsTable, after)), size, func(in *intent) (any, bool) {
			return in.object(expand), in.Metadata[name] == value
		})
		p.Object = "search_result"
		if p.HasMore {
			p.NextPage = p.Data[size-1].(intentObject).ID
		}
		return success(p), err
	}
}

// containing yields only the stored values that contain some text, which spares a search the cost of decoding the
// whole table.
func containing(text []byte, stored iter.Seq[[]byte]) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for data := range stored {
			if bytes.Contains(data, text) && !yield(data) {
				return
			}
		}
	}
}

func parseRefundList(_ *http.Request, f *form) query {
	size := pageSize(f)
	after := f.text("starting_after")
	intentID := f.text("payment_intent")
	since, _ := f.amount("created[gte]", 0)
	return func(r records) (reply, error) {
		stored := r.before(refundsTable, after)
		if intentID != "" {
			in, err := load[intent](r, intentsTable, intentID)
			if err != nil || in == nil {
				return noSuchIntent("payment_intent", intentID).reply(http.StatusBadRequest), err
			}
			stored = r.refundsBefore(in, after)
		}
		p, err := fillPage(stored, size, func(re *refundObject) (any, bool) { return re, re.Created >= since })
		return success(p), err
	}
}

func (r records) refundsBefore(in *intent, key string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, id := range slices.Backward(in.RefundIDs) {
			if (key == "" || id < key) && !yield(r.get(refundsTable, id)) {
				return
			}
		}
	}
}
