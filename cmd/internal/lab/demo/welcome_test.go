package demo

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/go-json-experiment/json"

	"tiffin/httpd/api"
	"tiffin/raftfsm/catalog"
)

func TestTheGuideOrdersWhatIsOnSale(t *testing.T) {
	var cart api.Cart
	body := regexp.MustCompile(`(?s)-d '(\{"address".*?)'`).FindStringSubmatch(orderingGuide)[1]
	if err := json.Unmarshal([]byte(body), &cart, json.RejectUnknownMembers(true)); err != nil || len(cart.Items) < 2 {
		t.Fatalf("the cart has %d items (%v)", len(cart.Items), err)
	}
	bengaluru := unpacked(t)[0]
	for _, line := range cart.Items {
		shop := bengaluru.shop(line.RestaurantID)
		if shop == nil || (&catalog.Menu{Items: shop.Items}).Item(line.ItemID) == nil {
			t.Errorf("%s does not sell %s", line.RestaurantID, line.ItemID)
		}
	}
}

func TestAShellReadsAPathBackAsItWas(t *testing.T) {
	for _, path := range []string{"/tmp/tiffin-demo", "/tmp/my demo", `/tmp/it's "$HOME" \*`, "/tmp/démo"} {
		got, err := exec.CommandContext(t.Context(), "sh", "-c", "printf %s "+shellWord(path)).Output()
		if err != nil || string(got) != path {
			t.Errorf("%s came back as %s (%v)", path, got, err)
		}
	}
}
