package replay

import (
	"fmt"
	"strings"

	"tiffin/cmd/internal/lab/sandbox"
)

// Accounts sets what customers owe beside what the provider took, in minor units.
type Accounts struct {
	Currency      string `json:"currency"`
	DeliveredCost int64  `json:"deliveredCost"`
	Captured      int64  `json:"captured"`
	Refunded      int64  `json:"refunded"`
	OpenHolds     int    `json:"openHolds"`
}

// audit checks, order by order, that the provider has kept the price of what was
// delivered and nothing else, and that it holds no more of anybody's money.
func audit(meals []*meal, books sandbox.Books) (Accounts, error) {
	accounts := Accounts{Currency: cityCurrency}
	names := map[string]string{}
	kept := map[string]int64{}
	for _, m := range meals {
		names[m.orderID] = m.Name
	}
	var problems []string
	for _, payment := range books.Payments {
		accounts.Captured += payment.Captured
		accounts.Refunded += payment.Refunded
		kept[payment.OrderID] += payment.Captured - payment.Refunded
		name, placed := names[payment.OrderID]
		isOpen := payment.Authorised > 0 && payment.Captured == 0 && !payment.Voided
		if isOpen {
			accounts.OpenHolds++
		}
		if !placed {
			problems = append(problems, fmt.Sprintf("payment %s is for no order of the day", payment.ID))
		} else if isOpen {
			problems = append(problems, fmt.Sprintf("order %s still has a hold of %d", name, payment.Authorised))
		}
	}
	for _, m := range meals {
		var owed int64
		if m.delivered {
			owed = m.total
		}
		accounts.DeliveredCost += owed
		if kept[m.orderID] != owed {
			problems = append(problems, fmt.Sprintf("order %s owes %d and has paid %d", m.Name, owed, kept[m.orderID]))
		}
	}
	return accounts, describeProblems(problems)
}

func describeProblems(problems []string) error {
	const mostShown = 5
	if len(problems) == 0 {
		return nil
	}
	if len(problems) > mostShown {
		problems = append(problems[:mostShown], fmt.Sprintf("and %d more", len(problems)-mostShown))
	}
	return fmt.Errorf("the sandbox's books differ from what the delivered orders cost: %s",
		strings.Join(problems, "; "))
}
