package httpd

import (
	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

func init() {
	handleBankAccounts(api.RestaurantBankAccount, order.Restaurant)
	handleBankAccounts(api.CourierBankAccount, order.Courier)
}

func handleBankAccounts(operations api.BankAccountOperations, role order.Role) {
	handle(operations.Put, func(c *call, body api.BankAccount) (api.BankAccount, error) {
		account := state.BankAccount{Holder: body.Holder, Number: body.Account, BankCode: body.BankCode}
		_, err := c.submit(&command.PutBankAccount{Party: c.partyInPath(role), Account: account})
		return body, err
	})
	handle(operations.Get, func(c *call, _ api.None) (api.BankAccount, error) {
		return readLatest(c, func(v view.Viewer) (api.BankAccount, error) { return bankAccountOf(v.State, c.partyInPath(role)) })
	})
	handle(operations.Remove, func(c *call, _ api.None) (api.None, error) {
		_, err := c.submit(&command.RemoveBankAccount{Party: c.partyInPath(role)})
		return api.None{}, err
	})
}

func bankAccountOf(s *state.View, party order.Actor) (api.BankAccount, error) {
	if err := s.CheckParty(party); err != nil {
		return api.BankAccount{}, err
	}
	account := s.BankAccount(party, s.BankAccountVersion(party))
	if account == nil {
		return api.BankAccount{}, refusal.New(refusal.NotFound, "id: %s has no bank account", party.ID)
	}
	return view.BankAccount(account), nil
}

// eraseBankAccounts serves an erasure that names a restaurant or a courier.
func eraseBankAccounts(c *call, body api.ErasureBody) (api.Erased, error) {
	party := order.Actor{Role: order.Restaurant, ID: body.RestaurantID}
	if body.CourierID != "" {
		party = order.Actor{Role: order.Courier, ID: body.CourierID}
	}
	if body.CustomerID != "" || body.RestaurantID != "" && body.CourierID != "" {
		return api.Erased{}, refusal.New(refusal.InvalidRequest, "%sId: give only one of customerId, restaurantId and courierId", party.Role)
	}
	outcome, err := c.submit(&command.EraseBankAccounts{Party: party})
	if err != nil {
		return api.Erased{}, err
	}
	return api.Erased{BankAccounts: outcome.Batch.Done}, nil
}
