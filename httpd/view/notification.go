package view

import (
	"fmt"
	"slices"
	"strings"

	"tiffin/httpd/api"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/state"
)

// english has a text for each kind of news. If news about children has an amount that its text does not name,
// refundText follows it.
var english = map[order.NewsKind]string{
	order.NewsAccepted:          "{restaurants} accepted {your order}. It should arrive in about {minutes}.",
	order.NewsDelayed:           "{Your order} from {restaurants} is taking longer than expected.",
	order.NewsOnTheWay:          "{Your order} from {restaurants} is on its way, and should arrive in about {minutes}.",
	order.NewsNearby:            "{Your order} from {restaurants} is about {minutes} away.",
	order.NewsDelivered:         "{Your order} from {restaurants} has been delivered.",
	order.NewsRejected:          "{restaurants} could not take {your order}.",
	order.NewsCancelled:         "{Your order} from {restaurants} has been cancelled.",
	order.NewsFailedDelivery:    "{Your order} from {restaurants} could not be delivered.",
	order.NewsPaymentFailed:     "The payment did not go through, so {your order} from {restaurants} has been cancelled.",
	order.NewsItemsUnavailable:  "Some items from {restaurants} are not available.",
	order.NewsRefunded:          "There is a refund for your order from {restaurants}.",
	order.NewsActionRequired:    "Your bank needs you to confirm the payment of {amount}.",
	order.NewsPaymentDue:        "{amount} is still to pay for your order. Please pay it before you order again.",
	order.NewsDebtPaid:          "Your payment of {amount} has gone through. Thank you.",
	order.NewsDebtPaymentFailed: "The payment did not go through, and {amount} is still to pay. Please try another card.",
	order.NewsRefundFailed:      "A refund of {amount} could not reach your card. It is still owed to you.",
	order.NewsCashRefund: "There is a refund of {amount} for your order from {restaurants}. " +
		"It is settled separately, and does not change the cash that the courier takes.",
	order.NewsAtDoor: "The courier is at your door with {your order} from {restaurants}, and will wait for {wait}. " +
		"If nobody comes, you may still be charged.",
}

// refundText is worded to be true whether or not the card has been charged, and whoever in a group was to pay.
const refundText = " {amount} comes off the bill."

const cashText = " Please have {cash} ready."

const stillChargedText = " It was not taken at your door, so it is still charged for."

// unpaidBecause explains a cancellation that was no fault of the card's.
var unpaidBecause = map[string]string{
	order.ReasonSuperseded: " It has made way for a later order of yours.",
	order.ReasonOverShare:  " The kitchen cannot keep so much waiting for your bank. Please order less at a time.",
}

func (v Viewer) notification(o *order.Order, entry state.FeedEntry) api.Notification {
	var all []api.News
	var texts []string
	for _, news := range entry.Notification.News {
		params := api.NewsParams{ETAMinutes: news.Minutes, Amount: news.Amount, Cash: o.CashToHaveReady(news), WaitUntil: news.WaitUntil}
		for _, seq := range news.Seqs {
			params.ChildIDs = append(params.ChildIDs, o.ChildID(seq).String())
			name := v.State.Restaurant(o.Part(seq).RestaurantID).Profile.Name
			if !slices.Contains(params.Restaurants, name) {
				params.Restaurants = append(params.Restaurants, name)
			}
		}
		// The news is partial if it leaves out another child from one of the same restaurants.
		for id := range o.All {
			sameShop := func(seq int) bool { return o.Part(seq).RestaurantID == o.Part(id.Seq).RestaurantID }
			if !slices.Contains(news.Seqs, id.Seq) && slices.ContainsFunc(news.Seqs, sameShop) {
				params.Partial = true
			}
		}
		if params.Amount != 0 || params.Cash != 0 {
			params.Currency = v.State.City().Currency
		}
		all = append(all, api.News{Kind: news.Kind.String(), Params: params})
		text := strings.Replace(english[news.Kind], "{wait}", waitInEnglish(news.WaitUntil-entry.At), 1)
		if news.Kind == order.NewsFailedDelivery && !slices.ContainsFunc(news.Seqs, o.FailedWithoutCustomer) {
			text += stillChargedText
		}
		if news.Kind == order.NewsPaymentFailed {
			text += unpaidBecause[o.Child(news.Seqs[0]).Reason]
		}
		texts = append(texts, v.fillIn(text, params)+v.goneRestaurants(o, news))
	}
	return api.Notification{
		ID:      v.messageID(entry.Position),
		OrderID: o.ID().String(),
		At:      entry.At,
		News:    all[0],
		Also:    all[1:],
		Text:    strings.Join(texts, " "),
	}
}

// goneRestaurants explains the cancellation of a scheduled order whose restaurant has been suspended or retired.
func (v Viewer) goneRestaurants(o *order.Order, news order.News) (text string) {
	for _, seq := range news.Seqs {
		sentence := " " + v.State.Restaurant(o.Part(seq).RestaurantID).Profile.Name + " no longer takes orders."
		if news.Kind == order.NewsCancelled && o.Child(seq).Reason == order.ReasonRestaurantGone && !strings.Contains(text, sentence) {
			text += sentence
		}
	}
	if text != "" {
		text += " You have not been charged."
	}
	return text
}

// waitInEnglish rounds down, so that nobody counts on more time than they have.
func waitInEnglish(wait logtime.Time) string {
	switch seconds := int64(wait / logtime.Second); {
	case seconds == 1:
		return "1 second"
	case seconds < 120:
		return fmt.Sprint(seconds, " seconds")
	default:
		return fmt.Sprint(seconds/60, " minutes")
	}
}

func (v Viewer) fillIn(text string, params api.NewsParams) string {
	names := params.Restaurants
	minutes := fmt.Sprint(params.ETAMinutes, " minutes")
	if params.Amount != 0 && !strings.Contains(text, "{amount}") {
		text += refundText
	}
	if params.Cash != 0 {
		text += strings.Replace(cashText, "{cash}", v.Money.Format(params.Cash), 1)
	}
	if last := len(names) - 1; last > 0 {
		names = []string{strings.Join(names[:last], ", "), names[last]}
	}
	if params.ETAMinutes == 1 {
		minutes = "1 minute"
	}
	if params.Partial {
		text = strings.NewReplacer("{your order}", "part of your order", "{Your order}", "Part of your order").Replace(text)
	}
	var amount string
	if params.Amount != 0 {
		amount = v.Money.Format(params.Amount)
	}
	return strings.NewReplacer("{your order}", "your order", "{Your order}", "Your order",
		"{restaurants}", strings.Join(names, " and "), "{minutes}", minutes, "{amount}", amount).Replace(text)
}
