package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
)

// manyCustomers have each been seen before, as one who has asked for a quote has.
const manyCustomers = 5000

// placeFree is an order of two children and ten lines that no provider is asked about.
func placeFree(l *line, token string, checkout []byte) ([]byte, error) {
	body, err := l.call(request{method: http.MethodPost, path: "/orders", token: token, key: rand.Text(), body: checkout}, http.StatusCreated)
	if err == nil && (field(body, "status") != "PLACED" || bytes.Count(body, []byte(`"childId"`)) != 2 || bytes.Count(body, []byte(`"itemId"`)) != 2*linesPerChild) {
		return nil, fmt.Errorf("a placement gave %.600s", body)
	}
	return body, err
}

func placing(clients int) func(context.Context, *rig) (*Result, error) {
	return func(ctx context.Context, r *rig) (*Result, error) {
		t, err := r.build(ctx, r.Restaurants)
		if err != nil {
			return nil, err
		}
		return t.place(ctx, clients), nil
	}
}

func (t *town) place(ctx context.Context, clients int) *Result {
	checkouts, tokens := t.checkouts(2, freeCoupon), t.customers(manyCustomers)
	return t.saturate(ctx, clients, func(u *user) error {
		_, err := placeFree(&u.line, tokens[u.random.IntN(len(tokens))], checkouts[u.random.IntN(len(checkouts))])
		return err
	})
}

// placed is an order with its customer's token.
type placed struct{ id, token string }

func (t *town) placeMany(ctx context.Context, count int) ([]placed, error) {
	checkouts, tokens, orders := t.checkouts(2, freeCoupon), t.customers(count), make([]placed, count)
	return orders, t.each(ctx, count, func(l *line, i int) error {
		body, err := placeFree(l, tokens[i], checkouts[i%len(checkouts)])
		orders[i] = placed{field(body, "orderId"), tokens[i]}
		return err
	})
}

func readStatus(query string) func(context.Context, *rig) (*Result, error) {
	return func(ctx context.Context, r *rig) (*Result, error) {
		t, err := r.build(ctx, r.Restaurants)
		if err != nil {
			return nil, err
		}
		orders, err := t.placeMany(ctx, 10*r.Restaurants)
		if err != nil {
			return nil, err
		}
		asking := func(o placed) request {
			return request{method: http.MethodGet, path: "/orders/" + o.id + query, token: o.token}
		}
		read := func(l *line, o placed) ([]byte, error) {
			body, err := l.call(asking(o), http.StatusOK)
			if err == nil && (field(body, "orderId") != o.id || !bytes.HasSuffix(body, []byte("}]}\n"))) {
				return nil, fmt.Errorf("the order %s gave %.600s", o.id, body)
			}
			return body, err
		}
		result := r.saturate(ctx, manyClients, func(u *user) error {
			_, err := read(&u.line, orders[u.random.IntN(len(orders))])
			return err
		})
		for _, o := range orders {
			result.requests = append(result.requests, asking(o))
		}
		last := &line{rig: r}
		defer last.close()
		result.sample, err = read(last, orders[0])
		return result, err
	}
}
