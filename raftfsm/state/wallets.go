package state

import (
	"slices"

	"tiffin/raftfsm/order"
	"tiffin/raftfsm/store"
)

// maxSavedCards bounds a wallet. Saving another card drops the oldest.
const maxSavedCards = 20

// wallets holds the customers' saved cards.
type wallets struct {
	*shared
}

// Cards returns a customer's saved cards, newest first.
func (w *wallets) Cards(customerID string) []order.Card {
	if stored := store.Get[wallet](w.store, store.Wallets, customerID); stored != nil {
		return stored.Cards
	}
	return nil
}

// SavedCard returns one of a customer's saved cards, if they have it.
func (w *wallets) SavedCard(customerID, methodID string) (card order.Card, found bool) {
	for _, saved := range w.Cards(customerID) {
		if saved.MethodID == methodID {
			return saved, true
		}
	}
	return order.Card{}, false
}

func (w *wallets) cardsWithout(customerID, methodID string) []order.Card {
	cards := slices.Clone(w.Cards(customerID))
	return slices.DeleteFunc(cards, func(card order.Card) bool { return card.MethodID == methodID })
}

func (w *wallets) save(customerID string, card *order.Card) {
	cards := slices.Insert(w.cardsWithout(customerID, card.MethodID), 0, *card)
	w.store.Put(store.Wallets, customerID, &wallet{Cards: cards[:min(len(cards), maxSavedCards)]})
}

// DeleteCard takes a card out of a customer's wallet.
func (t *Txn) DeleteCard(customerID, methodID string) {
	rest := t.wallets.cardsWithout(customerID, methodID)
	t.OnCommit(func() { t.store.Put(store.Wallets, customerID, &wallet{Cards: rest}) })
}

// DeleteWallet removes all of a customer's saved cards.
func (t *Txn) DeleteWallet(customerID string) {
	t.OnCommit(func() { t.store.Delete(store.Wallets, customerID) })
}
