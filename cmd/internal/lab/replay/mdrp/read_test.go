package mdrp

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	ordersHeader   = "order\tx\ty\tplacement_time\trestaurant\tready_time\n"
	couriersHeader = "courier\tx\ty\ton_time\toff_time\n"
	paramsHeader   = "meters_per_minute\tpickup service minutes\tdropoff service minutes\n"
	plainOrders    = ordersHeader + "o10\t30\t40\t743\tr1\t750\no2\t0\t-101\t743\tr1\t743\n"
)

// dayWith writes a valid day, with one file replaced.
func dayWith(t *testing.T, name, text string) string {
	t.Helper()
	files := map[string]string{
		"restaurants.txt":         "restaurant\tx\ty\nr1\t0\t0\n",
		"orders.txt":              plainOrders,
		"couriers.txt":            couriersHeader + "c1\t5\t6\t700\t800\n",
		"instance_parameters.txt": paramsHeader + "50\t4\t2\n",
	}
	files[name] = text
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func plainDay() *Day {
	kitchen := &Place{Name: "r1"}
	return &Day{
		Restaurants: []*Place{kitchen},
		Orders: []*Order{
			{Place: Place{"o2", 0, -101}, Restaurant: kitchen, PlacedAt: 743, ReadyAt: 743},
			{Place: Place{"o10", 30, 40}, Restaurant: kitchen, PlacedAt: 743, ReadyAt: 750},
		},
		Couriers:        []*Courier{{Place: Place{"c1", 5, 6}, OnAt: 700, OffAt: 800}},
		MetersPerMinute: 50, PickupMinutes: 4, DropoffMinutes: 2,
	}
}

func TestADayReadsTheSameHoweverItIsSaved(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plainOrders)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"plain":           plainOrders,
		"CRLF":            strings.ReplaceAll(plainOrders, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(plainOrders, "\n", "\r"),
		"byte-order mark": "\uFEFF" + plainOrders,
		"UTF-16":          utf16,
		"commas":          strings.ReplaceAll(plainOrders, "\t", ", "),
		"semicolons":      strings.ReplaceAll(plainOrders, "\t", ";"),
		"spaces":          strings.ReplaceAll(plainOrders, "\t", "   "),
		"decimals":        strings.ReplaceAll(plainOrders, "743", "743.0"),
		"blank rows":      strings.ReplaceAll(plainOrders, "\n", "\n\n\t\t\t\n"),
		"a title":         "The \"big\" day, by order\n\n" + plainOrders,
		"other columns": "Ready Time,note,ORDER,Restaurant,Y,X,Placement Time\n" +
			"743,\"a, b\",o2,r1,-101,0,743\n750,,\"o10\",r1,40,30,743",
	} {
		t.Run(name, func(t *testing.T) {
			day, err := Read(dayWith(t, "orders.txt", text))
			if err != nil {
				t.Fatal(err)
			}
			if !reflect.DeepEqual(day, plainDay()) {
				t.Errorf("read %+v, with the first order %+v", day, day.Orders[0])
			}
		})
	}
}

func TestAFaultNamesItsFileLineAndCause(t *testing.T) {
	const orders, couriers, params = "orders.txt", "couriers.txt", "instance_parameters.txt"
	for _, c := range []struct{ file, text, want string }{
		{orders, "", "orders.txt:1: there is no header"},
		{orders, "o\x00r\x00", "orders.txt: this is not UTF-8"},
		{orders, strings.Repeat("\n", maxFileBytes+1), "orders.txt: the file is larger than 32 MiB"},
		{orders, ordersHeader + strings.Repeat("o\n", maxRows+1), "orders.txt:100002: the file has more than 100000 rows"},
		{orders, ordersHeader, "orders.txt:1: there are no rows"},
		{orders, "Monday\norder\tx\ty\tplacement_time\trestaurant\n", `orders.txt:2: the header has no column "ready_time"`},
		{orders, "X\t" + plainOrders, `orders.txt:1: the header has the column "x" twice`},
		{orders, ordersHeader + "\no1\t1\t1\t5\tr9\t6\n", `orders.txt:3: restaurant "r9" is not in restaurants.txt`},
		{orders, ordersHeader + "o1\t1\t1\t5\tr1\n", "orders.txt:2: ready_time is empty"},
		{orders, ordersHeader + "o1\t1\t1\t5\tr1\t6\t7\n", "orders.txt:2: the row has 7 cells"},
		{orders, ordersHeader + "o1\tNaN\t1\t5\tr1\t6\n", "orders.txt:2: x must be a plain number"},
		{orders, ordersHeader + "o1\t9,131\t1\t5\tr1\t6\n", "orders.txt:2: x must be a plain number"},
		{orders, ordersHeader + "o1\t9.131\t1\t5\tr1\t6\n", "orders.txt:2: x 9.131 is ambiguous"},
		{orders, ordersHeader + "o1\t1\t1e999\t5\tr1\t6\n", "orders.txt:2: y must be from"},
		{orders, ordersHeader + "o1\t1\t500000\t5\tr1\t6\n", `orders.txt:2: x and y put "o1" 500 km from "r1"`},
		{orders, ordersHeader + "o1\t1\t1\t-5\tr1\t6\n", "orders.txt:2: placement_time must be from 0"},
		{orders, ordersHeader + "o1\t1\t1\t5\tr1\t4\n", "orders.txt:2: ready_time 4 is before placement_time 5"},
		{orders, ordersHeader + "o1\t1\t1\t5\tr1\t2000\n", "orders.txt:2: ready_time 2000 is more than a day after"},
		{orders, plainOrders + "o2\t1\t1\t5\tr1\t6\n", `orders.txt:4: the name "o2" is already used`},
		{orders, ordersHeader + "r1\t1\t1\t5\tr1\t6\n", `orders.txt:2: the name "r1" is already used`},
		{orders, ordersHeader + "\u00e9\t1\t1\t5\tr1\t6\ne\u0301\t1\t1\t5\tr1\t6\n",
			"orders.txt:3: the name \"e\u0301\" is already used"},
		{orders, ordersHeader + "0\t1\t1\t5\tr1\t6\n", `orders.txt:2: order cannot be "0"`},
		{couriers, couriersHeader + "Ana\u00a0Lee\t1\t1\t5\t6\n", `couriers.txt:2: courier "Ana\u00a0Lee" has a space`},
		{couriers, couriersHeader + "Jos\xe9\t1\t1\t5\t6\n", "couriers.txt:2: courier \"Jos\uFFFD\" is not UTF-8"},
		{couriers, couriersHeader + "c1\t1\t1\t5\t4\n", "couriers.txt:2: off_time 4 is before on_time 5"},
		{couriers, couriersHeader + "c1\t1\t1\t5\t1700000000\n", "couriers.txt:2: off_time must be from 0 to 10080"},
		{params, paramsHeader + "0\t4\t4\n", "instance_parameters.txt:2: meters_per_minute must be from 30"},
		{params, paramsHeader + "50\t4\t4\n60\t4\t4\n", "instance_parameters.txt:3: a day has only one row"},
	} {
		if _, err := Read(dayWith(t, c.file, c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestAMissingFileIsNamed(t *testing.T) {
	dir := dayWith(t, "orders.txt", plainOrders)
	if err := os.Remove(filepath.Join(dir, "couriers.txt")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		dir:                              "couriers.txt: no such file",
		filepath.Join(dir, "monday"):     "monday: no such file",
		filepath.Join(dir, "orders.txt"): "orders.txt is a file",
	} {
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
