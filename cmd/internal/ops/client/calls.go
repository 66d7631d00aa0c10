package client

import (
	"net/http"
	"net/url"
	"strconv"

	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/order"
)

// PutRestaurant adds or replaces a restaurant.
func (c *Caller) PutRestaurant(id string, body api.RestaurantBody) error {
	return c.Do(http.MethodPut, pathOf("restaurants", id), "", body, nil)
}

// PutMenu publishes a menu.
func (c *Caller) PutMenu(id string, items []catalog.Item) (version int, err error) {
	published, err := call[api.Published](c, http.MethodPut, pathOf("restaurants", id, "menu"), "", api.NewMenuBody(items))
	return published.MenuVersion, err
}

// Browse gives one page of the restaurants that deliver to a point. The first has no cursor.
func (c *Caller) Browse(lat, lng float64, cursor string) (api.Listings, error) {
	query := url.Values{"lat": {strconv.FormatFloat(lat, 'f', -1, 64)}, "lng": {strconv.FormatFloat(lng, 'f', -1, 64)}}
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	return get[api.Listings](c, "/restaurants?"+query.Encode())
}

// Menu gives one version of a restaurant's menu.
func (c *Caller) Menu(id string, version int) (api.Menu, error) {
	return get[api.Menu](c, pathOf("restaurants", id, "menus", strconv.Itoa(version)))
}

// PatchRules changes some of a city's rules.
func (c *Caller) PatchRules(city string, patch map[string]any) error {
	return c.Do(http.MethodPatch, pathOf("cities", city, "rules"), "", patch, nil)
}

// StepClock moves a city's virtual clock, and returns once the cell has caught up with it.
func (c *Caller) StepClock(city string, step api.Clock) (api.Stepped, error) {
	return call[api.Stepped](c, http.MethodPost, pathOf("cities", city, "clock"), "", step)
}

// Quote prices a cart.
func (c *Caller) Quote(cart api.Cart) (api.Quote, error) {
	return call[api.Quote](c, http.MethodPost, "/quotes", "", cart)
}

// Place makes an order under an idempotency key.
func (c *Caller) Place(key string, checkout api.Checkout) (api.Order, error) {
	return call[api.Order](c, http.MethodPost, "/orders", key, checkout)
}

// Order gives an order as the caller may see it.
func (c *Caller) Order(id string) (api.Order, error) {
	return get[api.Order](c, pathOf("orders", id))
}

// History gives an order's audit trail.
func (c *Caller) History(id string) (api.History, error) {
	return get[api.History](c, pathOf("orders", id, "history"))
}

// Act performs an action, such as accept or cancel, on a child or on a whole order.
func (c *Caller) Act(id string, action order.Action, body api.ActionBody) (api.Acted, error) {
	return call[api.Acted](c, http.MethodPost, pathOf("orders", id, action.String()), "", body)
}

// RestaurantOrders gives a restaurant's live children, oldest first.
func (c *Caller) RestaurantOrders(restaurantID string) ([]api.Child, error) {
	live, err := get[api.RestaurantOrders](c, pathOf("restaurants", restaurantID, "orders"))
	return live.Orders, err
}

// PutCourier adds or renames a courier.
func (c *Caller) PutCourier(id, name string) error {
	return c.Do(http.MethodPut, pathOf("couriers", id), "", api.CourierBody{Name: name}, nil)
}

// DeclareShift says when a courier takes pickups.
func (c *Caller) DeclareShift(id string, shift api.Shift) error {
	return c.Do(http.MethodPut, pathOf("couriers", id, "shift"), "", shift, nil)
}

// ReportPosition says where a courier is, which keeps them online.
func (c *Caller) ReportPosition(id string, position api.Position) error {
	return c.Do(http.MethodPost, pathOf("couriers", id, "position"), "", position, nil)
}

// Courier gives a courier's status, offer and jobs.
func (c *Caller) Courier(id string) (api.Courier, error) {
	return get[api.Courier](c, pathOf("couriers", id))
}

// AnswerOffer accepts or declines an offer.
func (c *Caller) AnswerOffer(courierID, offerID string, accept bool) error {
	answer := "decline"
	if accept {
		answer = "accept"
	}
	return c.Do(http.MethodPost, pathOf("couriers", courierID, "offers", offerID, answer), "", nil, nil)
}

func get[Reply any](c *Caller, path string) (Reply, error) {
	return call[Reply](c, http.MethodGet, path, "", nil)
}

func call[Reply any](c *Caller, method, path, key string, body any) (Reply, error) {
	var reply Reply
	err := c.Do(method, path, key, body, &reply)
	return reply, err
}

func pathOf(segments ...string) string {
	var path []byte
	for _, segment := range segments {
		path = append(path, '/')
		path = append(path, url.PathEscape(segment)...)
	}
	return string(path)
}
