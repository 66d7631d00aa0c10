package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
)

// manyCustomers is how many customers the load is spread over. Each orders many times, so the cell has seen their
// token before, as it has that of a customer who asked for a quote.
const manyCustomers = 5000

// placeFree places an order of two children and ten lines. A coupon makes it free, so no provider is called.
func placeFree(conn *connection, token string, checkout []byte) ([]byte, error) {
	placement := request{method: http.MethodPost, path: "/orders", token: token, key: rand.Text(), body: checkout}
	body, err := conn.call(placement, http.StatusCreated)
	if err != nil {
		return nil, err
	}
	children := bytes.Count(body, []byte(`"childId"`))
	lines := bytes.Count(body, []byte(`"itemId"`))
	if field(body, "status") != "PLACED" || children != 2 || lines != 2*linesPerChild {
		return nil, fmt.Errorf("a placement gave %.600s", body)
	}
	return body, nil
}

func placeOrders(clients int) func(context.Context, *rig) (*Result, error) {
	return func(ctx context.Context, r *rig) (*Result, error) {
		t, err := r.buildTown(ctx, r.Restaurants)
		if err != nil {
			return nil, err
		}
		return t.place(ctx, clients), nil
	}
}

func (t *town) place(ctx context.Context, clients int) *Result {
	checkouts := t.checkouts(2, freeCoupon)
	tokens := t.customers(manyCustomers)
	return t.saturate(ctx, clients, func(u *user) error {
		token := tokens[u.random.IntN(len(tokens))]
		checkout := checkouts[u.random.IntN(len(checkouts))]
		_, err := placeFree(&u.connection, token, checkout)
		return err
	})
}

// placed is an order with its customer's token.
type placed struct{ id, token string }

func (t *town) placeMany(ctx context.Context, count int) ([]placed, error) {
	checkouts := t.checkouts(2, freeCoupon)
	tokens := t.customers(count)
	orders := make([]placed, count)
	return orders, t.forEach(ctx, count, func(conn *connection, i int) error {
		body, err := placeFree(conn, tokens[i], checkouts[i%len(checkouts)])
		orders[i] = placed{field(body, "orderId"), tokens[i]}
		return err
	})
}

func readStatus(query string) func(context.Context, *rig) (*Result, error) {
	return func(ctx context.Context, r *rig) (*Result, error) {
		t, err := r.buildTown(ctx, r.Restaurants)
		if err != nil {
			return nil, err
		}
		orders, err := t.placeMany(ctx, 10*r.Restaurants)
		if err != nil {
			return nil, err
		}
		requestFor := func(o placed) request {
			return request{method: http.MethodGet, path: "/orders/" + o.id + query, token: o.token}
		}
		read := func(conn *connection, o placed) ([]byte, error) {
			body, err := conn.call(requestFor(o), http.StatusOK)
			if err == nil && (field(body, "orderId") != o.id || !bytes.HasSuffix(body, []byte("}]}\n"))) {
				return nil, fmt.Errorf("the order %s gave %.600s", o.id, body)
			}
			return body, err
		}
		result := r.saturate(ctx, manyClients, func(u *user) error {
			_, err := read(&u.connection, orders[u.random.IntN(len(orders))])
			return err
		})
		for _, o := range orders {
			result.requests = append(result.requests, requestFor(o))
		}
		last := &connection{rig: r}
		defer last.close()
		result.sample, err = read(last, orders[0])
		return result, err
	}
}
