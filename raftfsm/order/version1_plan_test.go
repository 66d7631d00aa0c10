package order

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"testing"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/rules"
)

// The digest was taken from the first release's own code. If this fails, a cell that is being upgraded would fork.
// Never change the digest: give version 1 its own copy of the code that you have changed.
func TestVersion1PricesAsTheFirstReleaseDoes(t *testing.T) {
	const want = "485830ce339a59b6636b51fcebd3f0e902e17b85949d6c0a8a3da38d893ba990"
	random := rand.New(rand.NewPCG(1, 1))
	digest := sha256.New()
	for range 3000 {
		cart, party := randomGroupCart(random)
		cityRules := randomPricingRules(random)
		coupon := anyOf(random, nil, &catalog.Coupon{Percent: 33}, &catalog.Coupon{Amount: 499, RestaurantID: "a"})
		plan, err := NewPlanInVersion1(cart, randomSellers(random), coupon, &cityRules)
		if err != nil {
			fmt.Fprint(digest, err)
			continue
		}
		plan.ShareOut(party)
		encoded, _ := plan.MarshalMsg(nil)
		digest.Write(encoded)
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)); got != want {
		t.Errorf("the plans have the digest %s, want %s", got, want)
	}
}

func anyOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomPricingRules(random *rand.Rand) rules.Rules {
	cityRules := rules.Default()
	cityRules.DeliveryFee = random.Int64N(500)
	cityRules.DeliveryFeePerKm = random.Int64N(200)
	cityRules.PricesIncludeTax = anyOf(random, true, false)
	cityRules.MaxItemsPerChild = 3 + random.Int64N(20)
	cityRules.MaxGramsPerChild = 850 + random.Int64N(5000)
	return cityRules
}

func randomSellers(random *rand.Rand) map[string]*Seller {
	sauces := catalog.OptionGroup{ID: "sauces", Max: 2, Choices: []catalog.Choice{{ID: "mint", Price: 15}, {ID: "date", Price: 7}}}
	sellers := map[string]*Seller{}
	for _, id := range []string{"a", "b", "c"} {
		menu := &catalog.Menu{Version: 1 + random.IntN(3)}
		for i := range 4 {
			menu.Items = append(menu.Items, catalog.Item{
				ID:             fmt.Sprint("item", i),
				Name:           fmt.Sprint("Item ", i),
				Price:          anyOf(random, 0, random.Int64N(10), random.Int64N(5000)),
				TaxBasisPoints: random.Int64N(2500),
				Grams:          random.Int64N(900),
				Tags:           anyOf(random, nil, []string{"hot"}, []string{"Frozen"}),
				Options:        []catalog.OptionGroup{sauces},
			})
		}
		sellers[id] = &Seller{
			Restaurant:   &catalog.Restaurant{ID: id, Profile: catalog.Profile{PrepSeconds: random.Int64N(900)}},
			Menu:         menu,
			Meters:       random.Int64N(8000),
			BusySeconds:  600 * random.Int64N(2),
			SurgePercent: 25 * random.Int64N(3),
		}
	}
	return sellers
}

func randomGroupCart(random *rand.Rand) (*Cart, *GroupAtQuote) {
	cart := &Cart{Coupon: " save ", Tip: 77 * random.Int64N(3)}
	for range 1 + random.IntN(6) {
		line := CartLine{
			RestaurantID: anyOf(random, "a", "a", "b", "c"),
			ItemID:       fmt.Sprint("item", random.IntN(4)),
			Quantity:     1 + random.Int64N(6),
			Options:      []Selection{{Group: "sauces", Choices: anyOf(random, nil, []string{"mint"}, []string{"mint", "date"})}},
			Note:         anyOf(random, "", "crisp"),
			Member:       1 + random.IntN(3),
		}
		switch random.IntN(150) {
		case 0:
			line.ItemID = "unknown"
		case 1:
			line.Options[0].Choices = []string{"mint", "mint"}
		}
		cart.Lines = append(cart.Lines, line)
	}
	return cart, &GroupAtQuote{Members: []Member{{Number: 1, PaidBy: Host}, {Number: 2, PaidBy: 2}, {Number: 3, PaidBy: Host}}}
}
