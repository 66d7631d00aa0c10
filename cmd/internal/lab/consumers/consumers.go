// Package consumers stands in for the systems that a city sends its events to, in chaos runs and tests.
package consumers

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
)

// Received is one arrival of a message.
type Received struct {
	api.Message `json:"-"`

	ID           string   `json:"id"`
	OrderID      string   `json:"orderId"`
	Seq          int      `json:"seq,omitzero"`
	Event        string   `json:"event"`
	RestaurantID string   `json:"restaurantId,omitempty"`
	News         []string `json:"news,omitempty"` // of a notification: each kind with each child
	Digest       string   `json:"digest"`
}

// receive summarises a message. The digest leaves out the child in a PAID event, since that shows the child as it
// stood when the message was sent, and so may differ between repeats.
func receive(message api.Message) Received {
	data := message.Data
	received := Received{
		Message:      message,
		ID:           message.ID,
		OrderID:      data.OrderID,
		Seq:          data.Seq,
		Event:        data.Event,
		RestaurantID: data.RestaurantID,
	}
	if n := data.Notification; n != nil {
		for _, news := range append([]api.News{n.News}, n.Also...) {
			for _, child := range news.Params.ChildIDs {
				received.News = append(received.News, news.Kind+" "+child)
			}
		}
	}
	data.Child = nil
	text, _ := json.Marshal(data) // it has just been decoded
	sum := sha256.Sum256(text)
	received.Digest = hex.EncodeToString(sum[:8])
	return received
}

// Pull reads a feed, such as /cities/blr/feed, from a time to its end.
func Pull(caller *client.Caller, path, since string) (all []Received, err error) {
	page := api.Feed{More: true}
	for page.More {
		query := url.Values{"limit": {"1000"}, "cursor": {page.NextCursor}}
		if since != "" {
			query.Set("since", since)
		}
		if err := caller.Do(http.MethodGet, path+"?"+query.Encode(), "", nil, &page); err != nil {
			return nil, err
		}
		for _, message := range page.Events {
			all = append(all, receive(message))
		}
		page.Events = nil
	}
	return all, nil
}
