package demo

import (
	"fmt"
	"regexp"
	"strings"

	"tiffin/raftfsm/order"
	"tiffin/router/console"
)

// The lines to paste suit sh, bash and zsh alike, and need nothing but curl and sed.
const (
	orderingGuide = `In another terminal, browse Bengaluru, price a mixed cart, order it and follow it to the door:

  . %s
  curl "$TIFFIN/restaurants?lat=12.9716&lng=77.5946"
  QUOTE=$(curl -sS $TIFFIN/quotes -H "$AS_CUSTOMER" -d '{"address": {"lat": 12.9716, "lng": 77.5946},
    "items": [{"restaurantId": "blr.dosa-corner", "itemId": "masala", "quantity": 2},
              {"restaurantId": "blr.pantry", "itemId": "ice-cream", "quantity": 1}]}'); echo "$QUOTE"
  ID=$(echo "$QUOTE" | sed 's/.*"quoteId":"\([0-9]*\)".*/\1/')
  curl $TIFFIN/orders -H "$AS_CUSTOMER" -H "Idempotency-Key: $ID" \
    -d '{"quoteId": "'$ID'", "paymentMethodId": "pm_card_visa"}'
  curl -N $TIFFIN/orders/$ID/events -H "$AS_CUSTOMER"

`
	operatingGuide = `There is no simulated traffic, and the log below shows only leaders and restarts.
In another terminal, call the API as an operator:

  . %s
  curl $TIFFIN/cities/%s/rules -H "$AS_OPERATOR"

`
	envText = `TIFFIN=%[1]s
AS_CUSTOMER='Authorization: Bearer %[2]s'
AS_OPERATOR='Authorization: Bearer %[3]s'
export TIFFIN_URL=%[1]s TIFFIN_TOKEN=%[3]s
`
	bannerText = `
%s Ctrl-C stops it.

  Open      %s

  API       %s
  Cities    %s; three nodes each
  Payments  %s/sandbox/payments
  Data      %s

%s`
	killingGuide = `Kill the leader of %s, and watch another node take over:

  kill -9 $(cat %s)

`
)

// welcome prints the banner, and writes the files that it mentions.
func (d *demo) welcome() error {
	info := d.cluster.Info()
	router := d.cluster.Client()
	customerToken := router.As(order.Customer, "you").Token()
	operatorToken := router.As(order.Operator, "you").Token()
	env := fmt.Sprintf(envText, info.Router, customerToken, operatorToken)
	if err := writeFile(d.dir.envFile(), []byte(env)); err != nil {
		return err
	}
	guide := d.guide()
	if err := writeFile(d.dir.guideFile(), []byte(guide)); err != nil {
		return err
	}
	pages := info.Router + console.Path
	names := make([]string, len(d.cities))
	for i, city := range d.cities {
		names[i] = fmt.Sprintf("%s (%s, %s)", city.Name, city.ID, city.Currency)
	}
	d.log.print(fmt.Sprintf(bannerText,
		d.log.paint(strong, "Tiffin is running."), d.log.paint(strong, pages),
		info.Router, strings.Join(names, ", "), info.Sandbox, d.dir, guide))
	d.log.open("Watch it at " + pages + ", or try the curl lines from: cat " + shellWord(d.dir.guideFile()))
	return nil
}

func (d *demo) guide() string {
	env := shellWord(d.dir.envFile())
	city := d.cities[0]
	calls := fmt.Sprintf(operatingGuide, env, city.ID)
	if len(d.towns) > 0 {
		calls = fmt.Sprintf(orderingGuide, env)
	}
	return calls + fmt.Sprintf(killingGuide, city.Name, shellWord(d.dir.leaderFile(city.ID)))
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// shellWord quotes text if a shell would not take it as it stands.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
