package orderreport

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tiffin/httpd/api"
	"tiffin/raftfsm/money"
)

// prices lists each child's lines, and then the amounts from which its refunds are worked out.
func (p printer) prices() {
	p.row("\nPrices, after discount and with tax")
	for i := range p.Order.Children {
		child := &p.Order.Children[i]
		label := p.short(child.ChildID)
		food := child.Food()
		for j := range child.Lines {
			line := &child.Lines[j]
			price := priceOf(line, child)
			served, remark := p.servedOf(line, child)
			food -= price - served
			p.row("", label, fmt.Sprintf("line %d: %d × %s, %s%s", line.Line, line.Quantity, nameOf(line), p.money(price), remark))
			label = ""
		}
		p.row("", label, fmt.Sprintf("food %s, fee %s, tip %s", p.money(food), p.money(child.Fee), p.money(child.Tip)))
	}
}

func nameOf(line *api.Line) string {
	names := []string{strconv.Quote(line.Name)}
	for _, choice := range line.Choices {
		names = append(names, strconv.Quote(choice.Name))
	}
	return strings.Join(names, " + ")
}

// servedOf prices what the kitchen had of a line. If that was not all of it, the remark says so.
func (p printer) servedOf(line *api.Line, child *api.Child) (price int64, remark string) {
	if slices.Contains(child.UnavailableLines, line.Line) {
		return 0, ", unavailable"
	}
	for _, had := range child.AvailableQuantities {
		if had.Line == line.Line {
			price = priceOf(&api.Line{Quantity: had.Quantity, UnitPrice: line.UnitPrice, Discount: had.Discount, Tax: had.Tax}, child)
			return price, fmt.Sprintf(", only %d available for %s", had.Quantity, p.money(price))
		}
	}
	return priceOf(line, child), ""
}

// priceOf is what the customer pays for a line.
func priceOf(line *api.Line, child *api.Child) int64 {
	// An order does not say whether its prices include tax, but its totals add up only one way.
	taxIncluded := child.Totalled(true).Total == child.Total
	sums := money.Sums{Subtotal: line.Quantity * line.UnitPrice, Discount: line.Discount, Tax: line.Tax}
	return sums.Totalled(taxIncluded).Total
}

// unavailableLines names the lines of a child that its kitchen did not have.
func (p printer) unavailableLines(childID string) (names []string) {
	for i := range p.Order.Children {
		if child := &p.Order.Children[i]; child.ChildID == childID {
			for _, number := range child.UnavailableLines {
				names = append(names, fmt.Sprint("line ", number))
			}
			for _, available := range child.AvailableQuantities {
				names = append(names, fmt.Sprintf("only %d of line %d", available.Quantity, available.Line))
			}
		}
	}
	return names
}
