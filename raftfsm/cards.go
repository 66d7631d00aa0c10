package raftfsm

import (
	"slices"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/store"
)

// maxSavedCards bounds a wallet. Saving another drops the oldest.
const maxSavedCards = 20

// wallet is a customer's saved cards, newest first.
type wallet struct {
	Cards []order.Card `msg:"1"`
}

// Cards returns a customer's saved cards, newest first.
func (s *State) Cards(customerID string) []order.Card {
	if stored := store.Get[wallet](s.store, store.Wallets, customerID); stored != nil {
		return stored.Cards
	}
	return nil
}

func withoutCard(cards []order.Card, methodID string) []order.Card {
	return slices.DeleteFunc(slices.Clone(cards), func(card order.Card) bool { return card.MethodID == methodID })
}

func (s *State) saveCard(customerID string, card *order.Card) {
	cards := slices.Insert(withoutCard(s.Cards(customerID), card.MethodID), 0, *card)
	s.store.Put(store.Wallets, customerID, &wallet{Cards: cards[:min(len(cards), maxSavedCards)]})
}

// paymentBy names the provider's customer only from the payer's own wallet. A saved card
// cannot be charged without that, so knowing somebody else's card is of no use.
func (s *State) paymentBy(customerID, methodID string, save bool) order.Payment {
	cards := s.Cards(customerID)
	if i := slices.IndexFunc(cards, func(card order.Card) bool { return card.MethodID == methodID }); i >= 0 {
		return order.Payment{Card: order.Card{MethodID: methodID, OwnerID: cards[i].OwnerID}}
	}
	return order.Payment{Card: order.Card{MethodID: methodID}, SaveCard: save}
}

// ForgetCard takes a card out of the actor's wallet, after which no new order can use it.
type ForgetCard struct {
	MethodID string `msg:"1"`
}

func (c *ForgetCard) check() error {
	var checker refusal.Checker
	checker.Name("paymentMethodId", c.MethodID, maxProviderID)
	return checker.Err()
}

func (c *ForgetCard) apply(t *txn) error {
	cards := t.Cards(t.Actor.ID)
	rest := withoutCard(cards, c.MethodID)
	if len(rest) == len(cards) {
		return refusal.New(refusal.NotFound, "paymentMethodId: you have no saved card %q", c.MethodID)
	}
	t.later(func() { t.store.Put(store.Wallets, t.Actor.ID, &wallet{Cards: rest}) })
	return nil
}
