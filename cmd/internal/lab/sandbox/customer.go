package sandbox

import "net/http"

// savedCard is a payment method that belongs to a customer.
type savedCard struct {
	Method   string `json:"method"` // a name in cards
	Customer string `json:"customer"`
}

type customerObject struct {
	ID       string            `json:"id"`
	Object   string            `json:"object"`
	Metadata map[string]string `json:"metadata"`
}

type createCustomer struct {
	metadata map[string]string
}

func parseCustomer(_ *http.Request, f *form) operation {
	return createCustomer{metadata: f.metadata()}
}

func (c createCustomer) apply(r records) (reply, error) {
	id, err := r.newID("cus")
	if err != nil {
		return reply{}, err
	}
	answer := success(customerObject{ID: id, Object: "customer", Metadata: c.metadata})
	return answer, r.put(customersTable, id, answer.body)
}
