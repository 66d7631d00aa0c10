package api

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"tiffin/raftfsm/catalog"
	"tiffin/raftfsm/refusal"
)

const cartLine = `{"restaurantId":"blr.dosa","itemId":"masala","quantity":1}`

func listOf(n int, entry string) string { return "[" + strings.Repeat(entry+",", n-1) + entry + "]" }

func mapOf(n int, value string) string {
	entries := make([]string, n)
	for i := range entries {
		entries[i] = fmt.Sprintf(`"group%d":%s`, i, value)
	}
	return "{" + strings.Join(entries, ",") + "}"
}

// cartWith pads the cart, so that its lists are counted however short they are.
func cartWith(items string) []byte {
	return []byte(`{"address":{"lat":1,"lng":2},` + strings.Repeat(" ", uncountedBodyBytes) + `"items":` + items + `}`)
}

func cartWithOptions(options string) []byte {
	return cartWith(`[` + cartLine + `,{"restaurantId":"blr.dosa","itemId":"masala","quantity":1,"options":` + options + `}]`)
}

func menuWith(items string) []byte {
	return []byte(`{` + strings.Repeat(" ", uncountedBodyBytes) + `"items":` + items + `}`)
}

func TestALongListIsRefusedAsItsCommandWouldRefuseIt(t *testing.T) {
	cartsOwnCheck := func(body []byte) error {
		var cart Cart
		err := json.Unmarshal(body, &cart)
		_, checkErr := cart.Checked()
		return errors.Join(err, checkErr)
	}
	for want, body := range map[string][]byte{
		"items: has 201 entries, and the limit is 200":               cartWith(listOf(201, cartLine)),
		"items: has 202 entries, and the limit is 200":               cartWith(listOf(202, `{"options":`+mapOf(31, "[]")+`}`)),
		"items[1].options: has 31 entries, and the limit is 30":      cartWithOptions(mapOf(31, "[]")),
		"items[1].options[2]: has 101 entries, and the limit is 100": cartWithOptions(`{"b":[],"c":` + listOf(101, `"x"`) + `,"a":[]}`),
	} {
		_, err := PlaceOrder.Decode(body)
		want = "too_large: " + want
		if fmt.Sprint(err) != want || fmt.Sprint(cartsOwnCheck(body)) != want {
			t.Errorf("got %q, and from the cart's check %q; want %q", err, cartsOwnCheck(body), want)
		}
	}

	menusOwnCheck := func(body []byte) error {
		var menu struct {
			Items []catalog.Item `json:"items"`
		}
		err := json.Unmarshal(body, &menu)
		return errors.Join(err, catalog.CheckItems(menu.Items))
	}
	item := func(field string) []byte { return menuWith(`[{"id":"a","name":"A",` + field + `}]`) }
	choices := `"options":[{"id":"g","name":"G","choices":` + listOf(101, "{}") + `}]`
	for want, body := range map[string][]byte{
		"items: has 5001 entries, and the limit is 5000":                     menuWith(listOf(5001, "{}")),
		"items[0].tags: has 21 entries, and the limit is 20":                 item(`"tags":` + listOf(21, `"hot"`)),
		"items[0].options: has 31 entries, and the limit is 30":              item(`"options":` + listOf(31, "{}")),
		"items[0].options[0].choices: has 101 entries, and the limit is 100": item(choices),
	} {
		_, err := PutMenu.Decode(body)
		want = "too_large: " + want
		if fmt.Sprint(err) != want || fmt.Sprint(menusOwnCheck(body)) != want {
			t.Errorf("got %q, and from the menu's check %q; want %q", err, menusOwnCheck(body), want)
		}
	}
}

func TestTheListsOfARawBodyAreCountedByItsSchema(t *testing.T) {
	_, err := PatchRules.Decode([]byte(`{"holidays":` + listOf(501, `"2030-12-25"`) + `}`))
	if want := "too_large: holidays: has 501 entries, and the limit is 500"; fmt.Sprint(err) != want {
		t.Errorf("got %q, want %q", err, want)
	}
}

func TestListsAtTheirLimitsAreDecoded(t *testing.T) {
	for _, body := range [][]byte{cartWith(listOf(200, cartLine)), cartWithOptions(mapOf(30, listOf(100, `"x"`))), cartWith("null")} {
		if _, err := PlaceOrder.Decode(body); err != nil {
			t.Error(err)
		}
	}
}

func TestCountingLeavesOtherFaultsToTheDecoder(t *testing.T) {
	for _, items := range []string{`{}`, `[1]`, `[{"options":[]}]`, `[{"options":{"a":[}}]`, `[{"colour":1},`, `[{},]`, `[],"items":[]`} {
		body := cartWith(items)
		want := refusal.OfJSON(json.Unmarshal(body, new(Cart), json.RejectUnknownMembers(true)))
		if _, err := QuoteCart.Decode(body); fmt.Sprint(err) != want.Error() {
			t.Errorf("%s: got %q, want %q", items, err, want)
		}
	}
}

func bytesAllocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAHundredThousandEntriesAreRefusedWithoutBeingDecoded(t *testing.T) {
	many := listOf(100_000, "{}")
	for name, body := range map[string][]byte{
		"a list":                    cartWith(many),
		"a list that is cut short":  cartWith(many[:len(many)-1]),
		"a list before a fault":     cartWith(many + `,?`),
		"a list under an odd name":  []byte(`{"\u0069tems":` + many + `}`),
		"a list with a second name": cartWith(many + `,"items":[]`),
		"a map":                     cartWithOptions(mapOf(100_000, "[]")),
		"a list in a map":           cartWithOptions(`{"a":` + listOf(100_000, `""`) + `}`),
	} {
		var err error
		if allocated := bytesAllocatedBy(func() { _, err = PlaceOrder.Decode(body) }); err == nil || allocated > 100_000 {
			t.Errorf("%s: allocated %d bytes, and got %v", name, allocated, err)
		}
	}
}

// longestBody is the size of a value whose fields are as long as their tags allow, with every character escaped and
// every field on an indented line.
func longestBody(t reflect.Type, tag reflect.StructTag) int {
	const longestCharacter, longestID, longestLine = 12, 300, 40
	switch t.Kind() {
	case reflect.Pointer:
		return longestBody(t.Elem(), tag)
	case reflect.String:
		return max(LimitInTag(tag, "maxLength")*longestCharacter, longestID)
	case reflect.Slice:
		return LimitInTag(tag, "maxItems") * longestBody(t.Elem(), "")
	case reflect.Struct:
		size := 0
		for field := range t.Fields() {
			size += longestLine + longestBody(field.Type, field.Tag)
		}
		return size
	default:
		return 0
	}
}

func TestEveryBodyLimitHasRoomForTheLongestFields(t *testing.T) {
	for _, route := range Routes {
		// The limits of carts and menus are meant to bind first, and an order's id is far shorter than other ids.
		if route.BodyLimit >= CartBodyBytes || route == &RemoveArchived.Route {
			continue
		}
		if needed := longestBody(reflect.TypeOf(route.exampleRequest), ""); route.BodyLimit < max(needed, TinyBodyBytes) {
			t.Errorf("%s has a BodyLimit of %d, and its fields may take %d bytes", route.Name, route.BodyLimit, needed)
		}
	}
	longestCopy := `{ "orderId": "18446744073709551615", "version": 1000000, "entries": 1000000 }` + strings.Repeat(" ", 60)
	if needed := len(listOf(100, longestCopy)); RemoveArchived.BodyLimit < needed {
		t.Errorf("a removal may take %d bytes", needed)
	}
}

func BenchmarkDecodeCart(b *testing.B) {
	for _, cart := range []struct{ name, items string }{
		{"3 lines", listOf(3, cartLine)},
		{"200 lines", listOf(200, cartLine)},
		{"100000 empty lines", listOf(100_000, "{}")},
	} {
		body := []byte(`{"items":` + cart.items + `}`)
		b.Run(cart.name+"/counted", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_ = Decode(body, new(Cart))
			}
		})
		b.Run(cart.name+"/uncounted", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_ = json.Unmarshal(body, new(Cart), json.RejectUnknownMembers(true))
			}
		})
	}
}
