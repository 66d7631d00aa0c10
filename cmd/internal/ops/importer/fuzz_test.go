package importer

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"tiffin/geoindex"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/raftfsm/catalog"
)

// fuzzedRows reads a file as an import does, and gives no rows if it is refused.
func fuzzedRows(t *testing.T, file []byte, s *schema, fromJSON jsonReader) []*row {
	read, err := readTable(file, s, Layout{}, fromJSON)
	if err != nil {
		return nil
	}
	rows := read.rows
	if len(rows) == 0 || len(rows) > len(file) {
		t.Fatalf("%d rows from %d bytes", len(rows), len(file))
	}
	return rows
}

func FuzzRestaurantFile(f *testing.F) {
	f.Add([]byte("id,name,lat,lng,hours,prep seconds\nnode/42,12\" Pizza,1.5,2.5,Mo-Fr 09:00-17:00,600 s\n"))
	f.Add([]byte("\ufeffPlaces\r\n\r\nRestaurant;Y;X;Radius metres\r\n\"Café; bar\";1,5°;2,5;1,000\r\nFar;50;50\r\n"))
	f.Add([]byte(`{"elements":[{"type":"node","id":1,"lat":1,"lon":2},{"type":"way","id":2,"nodes":[1,3],"tags":{"name":"A"}}]}`))
	f.Add([]byte(`{"features":[{"properties":{"name":"A","opening_hours":"24/7"},"geometry":{"type":"Point","coordinates":[2,1]}},null]}`))
	boundary, err := geoindex.ParseZone([]byte(`{"type":"Polygon","coordinates":[[[0,0],[9,0],[9,9],[0,9],[0,0]]]}`))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		rows := fuzzedRows(t, file, restaurantSchema(), readPlaces)
		var report RestaurantReport
		good := 0
		for _, e := range place(rows, cityAreas{{"blr", boundary}}, RestaurantOptions{}, &report) {
			must(t, e.save(nil, true))
			if e.cause != "" {
				continue
			}
			good++
			if !boundary.Contains(e.point) || catalog.CityOf(e.id) != "blr" || e.outcome != created {
				t.Errorf("%s gives %q at %v", e.place, e.id, e.point)
			}
		}
		if bad := len(badRows(rows)); good+bad+len(report.Outside) != len(rows) {
			t.Errorf("of %d rows, %d are good, %d bad and %d outside", len(rows), good, bad, len(report.Outside))
		}
	})
}

func FuzzMenuFile(f *testing.F) {
	for _, export := range []string{squareFile, shopifyFile, wooCommerceFile} {
		f.Add([]byte(export))
	}
	f.Add([]byte("Dish,Price (₹),GST,Weight,Tags,Options\nDosa,\"1,200.50\",5%,300 g,Hot|veg,Size (1): Small | Large +1.50\n"))
	f.Add([]byte("name\tprice\tcategory\nTea\t45,-\tHot\nTea\tRs. 50\tCold\n"))
	f.Add([]byte(`{"menuVersion":1,"currency":"INR","items":[{"id":"a","name":"A","price":100,"tags":["hot"],` +
		`"options":[{"name":"Size","min":1,"max":1,"choices":[{"name":"Big","price":50}]}]}]}`))
	f.Fuzz(func(t *testing.T, file []byte) {
		options := ReadOptions{Currency: "INR"}
		items, findings, err := ReadMenu(file, options, nil)
		if err != nil || len(findings.Bad) > 0 {
			return
		}
		// The same file changes nothing, and a menu that Tiffin has served imports as itself.
		served := bytes.Replace(serve.Encode(api.NewMenuBody(items)), []byte("{"), []byte(`{"menuVersion":1,`), 1)
		for _, next := range [][]byte{file, served} {
			again, findings, err := ReadMenu(next, options, items)
			if err != nil || len(findings.Bad) > 0 || !(&catalog.Menu{Items: items}).Lists(again) {
				t.Errorf("%s came back as %+v, with %v and the bad rows %v", next, again, err, findings.Bad)
			}
		}
	})
}

// significant returns the digits of a text, without the zeros at either end.
func significant(text string) string {
	return strings.Trim(strings.Map(keeping(func(r rune) bool { return '0' <= r && r <= '9' }), text), "0")
}

func FuzzPrice(f *testing.F) {
	for i, text := range []string{"₹1,00,000.50", "1 200", "KD 1.250", "Rs. 45,-", "1.5e2", "(3)", "#DIV/0!", "92233720368547758.08"} {
		f.Add(text, uint8(i))
	}
	pricings := []*pricing{newPricing("INR", ""), newPricing("JPY", ""), newPricing("KWD", "")}
	f.Fuzz(func(t *testing.T, text string, pick uint8) {
		p := pricings[int(pick)%len(pricings)]
		minor, err := p.minorUnits(cell{text: text})
		if err != nil {
			return
		}
		digits := fmt.Sprintf("%0*d", p.decimals+1, minor)
		if minor < 0 || !scientific.MatchString(text) && significant(digits) != significant(text) {
			t.Fatalf("%q is read as %d minor units of %s", text, minor, p.currency)
		}
		point := len(digits) - p.decimals
		plain := strings.TrimSuffix(digits[:point]+"."+digits[point:], ".")
		if again, err := p.minorUnits(cell{text: plain}); err != nil || again != minor {
			t.Errorf("%q is read as %d, but %q as %d, %v", text, minor, plain, again, err)
		}
	})
}

func FuzzOptions(f *testing.F) {
	for _, text := range []string{"Size (1): Small | Large +1.50", "Extras (0–2): Cheese + ₹5 | 7 Up +0; Dip(0-1):", "Size (1): Large 1.50"} {
		f.Add(text)
	}
	p := newPricing("INR", "")
	f.Fuzz(func(t *testing.T, text string) {
		groups, err := p.optionGroups(cell{text: text})
		if err != nil {
			return
		}
		var plain strings.Builder
		for _, group := range groups {
			fmt.Fprintf(&plain, "\n%s (%d-%d):", group.Name, group.Min, group.Max)
			for _, choice := range group.Choices {
				fmt.Fprintf(&plain, "%s +%d.%02d|", choice.Name, choice.Price/100, choice.Price%100)
			}
		}
		if again, err := p.optionGroups(cell{text: plain.String()}); err != nil || !reflect.DeepEqual(again, groups) {
			t.Errorf("%q gives %+v, but %q gives %+v, %v", text, groups, plain.String(), again, err)
		}
	})
}
