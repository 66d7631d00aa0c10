package importer

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
	"tiffin/httpd/api"
)

func loadText(t *testing.T, operator *client.Caller, text string, options RestaurantOptions) *RestaurantReport {
	t.Helper()
	options.Path, options.Progress = saved(t, text), func(int) {}
	report, err := Restaurants(t.Context(), operator, options)
	must(t, err)
	return report
}

func TestGoodRowsLoadIntoTheirCitiesAndBadOnesAreNamed(t *testing.T) {
	t.Parallel()
	operator := start(t, square("east", 2, "EUR", 11), square("west", 1, "EUR", 10))
	const file = `name,lat,lng,hours,id
Café Ø,50.5,10.5,Mo-Fr 09:00-17:00
On the border,50.5,11
Eastern,50.5,11.5,,e1
Swapped,10.5,50.5
,50.5,10.6
Lost,north,10.5
Vague,50.5,10.7,when we like
Café Ø,50.5,10.5
Misfiled,50.5,10.8,,east.misfiled
`
	wantPrinted(t, loadText(t, operator, file, RestaurantOptions{DryRun: true}).Counts, "{3 0 0}")
	east := loadText(t, operator, file, RestaurantOptions{City: "east"})
	wantPrinted(t, []any{east.Counts, east.Skipped}, "[{1 0 0} 6]")

	report := loadText(t, operator, file, RestaurantOptions{})
	wantPrinted(t, report.Restaurants, "[{line 2 west.cafe-o} {line 3 west.on-the-border} {line 4 east.e1}]")
	wantPrinted(t, report.Counts, "{2 0 1}")
	wantNotes(t, report.Outside, "line 5: latitude 10.5, longitude 50.5 lies in no city; swapped, it would lie in west")
	wantNotes(t, report.Bad, "line 6: name: is required", "line 7: lat: must be a number", "line 8: hours:",
		`line 9: id: "west.cafe-o" is also that of line 2`, `line 10: id: "east.misfiled" is of the city east`)

	report = loadText(t, operator, file, RestaurantOptions{CloseUnknownHours: true})
	wantPrinted(t, report.Counts, "{1 0 3}")
	wantNotes(t, report.Closed, "line 8: hours:")
	card, err := fetchRestaurant(operator, "west.vague")
	must(t, err)
	wantPrinted(t, card.Hours, "off")
}

func TestAnImportBringsNoRetiredRestaurantBack(t *testing.T) {
	t.Parallel()
	operator := start(t, square("west", 1, "EUR", 10))
	loadText(t, operator, "name,lat,lng\nDeli,50.5,10.5\n", RestaurantOptions{})
	must(t, operator.Do("DELETE", cardPath("west.deli"), "", nil, nil))
	report := loadText(t, operator, "name,lat,lng,hours\nDeli,50.5,10.5,10:00-12:00\n", RestaurantOptions{})
	card, err := fetchRestaurant(operator, "west.deli")
	must(t, err)
	wantPrinted(t, []any{report.Counts, card.Retired}, "[{0 0 1} true]")
}

func TestAnUpdateKeepsWhatTheFileDoesNotGive(t *testing.T) {
	t.Parallel()
	city := square("west", 1, "EUR", 10)
	operator := start(t, city)
	must(t, operator.PutRestaurant("west.depot", api.RestaurantBody{
		Name: "Depot", Point: api.At(50.5, 10.5), Kind: "warehouse", Zone: city.BoundaryGeoJSON, Hours: "Mo 09:00-10:00", MaxActiveOrders: 7,
	}))
	const file = "name,lat,lng,hours,prep seconds,radius meters\nDepot,50.5001,10.5,,60,900\n"
	wantPrinted(t, loadText(t, operator, file, RestaurantOptions{}).Counts, "{0 1 0}")
	wantPrinted(t, loadText(t, operator, file, RestaurantOptions{}).Counts, "{0 0 1}")
	card, err := fetchRestaurant(operator, "west.depot")
	must(t, err)
	wantPrinted(t, []any{*card.Lat, *card.PrepSeconds, card.Kind, card.Hours, card.MaxActiveOrders, len(card.Zone) > 0},
		"[50.5001 60 warehouse Mo 09:00-10:00 7 true]")
}

func TestNamesakesKeepTheirIDs(t *testing.T) {
	t.Parallel()
	operator := start(t, square("west", 1, "EUR", 10))
	const head, first, second = "name,lat,lng\n", "Twin,50.1,10.1\n", "Twin,50.2,10.2\n"
	load := func(text string) *RestaurantReport { return loadText(t, operator, head+text, RestaurantOptions{}) }
	wantPrinted(t, load(first).Counts, "{1 0 0}")
	wantNotes(t, load(second).Bad, "line 2: id: west.twin already stands")
	wantPrinted(t, load(second+first).Counts, "{1 0 1}")
	wantPrinted(t, load(first+second).Counts, "{0 0 2}")
	wantPrinted(t, load(second).Counts, "{0 0 1}")
}

func TestFilesAsPeopleSaveThemGiveTheSameRestaurant(t *testing.T) {
	t.Parallel()
	operator := start(t, square("west", 1, "EUR", 10))
	loadText(t, operator, "name,lat,lng\n\"Ø, 12\"\" pizza\",50.5,10.25", RestaurantOptions{})
	for _, file := range []string{
		"\uFEFFOur places\r\n\r\nNAME;Latitude;Longitude;\r\n;;;\r\nØ, 12\" pizza;50,5;10,25;\r\n",
		"lon\tnotes\tlat\tRestaurant Name\r10.25\t\t50.5\t Ø,  12\" pizza \r",
		`{"type":"Feature","properties":{"name":"Ø, 12\" pizza","opening_hours":null},"geometry":{"type":"Point","coordinates":[10.25,50.5,3]}}`,
	} {
		wantPrinted(t, loadText(t, operator, file, RestaurantOptions{}).Counts, "{0 0 1}")
	}
}

func TestAFileThatCannotBeReadIsRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{
		"":                                "no header",
		"name,lat\n":                      `line 1: the header has no column "lng"`,
		"name,lat,lng\n":                  "no rows",
		"name,lat,lng,lon\n":              `"lng" and "lon" both`,
		"name,lat,lng\nCaf\xe9,1,1":       "line 2 is not UTF-8",
		"name,lat,lng\n\"Open,1,1\nB,1,1": "line 2: a cell that starts with",
		"{\n\"features\": [,]}":           "line 2 is not valid JSON",
		"[]":                              "no rows",
		"{}":                              "neither GeoJSON",

		"name,lat,lng\n" + strings.Repeat("a,1,1\n", maxRows+1): "more than 50000 rows",
		strings.Repeat("a", maxFileBytes+1):                     "larger than 32 MiB",
	} {
		_, err := readTable([]byte(file), restaurantSchema(), Layout{}, readPlaces)
		refused(t, err, want)
	}
}

func TestCopenhagenAndFrederiksberg(t *testing.T) {
	t.Parallel()
	const data = "../../../../../shared/data/"
	if _, err := os.Stat(data); err != nil {
		t.Skip("the real data is not in ../shared")
	}
	read := func(path string) []byte {
		text, err := os.ReadFile(data + path)
		must(t, err)
		return text
	}
	var cities []configs.City
	for i, id := range []string{"copenhagen", "frederiksberg"} {
		cities = append(cities, configs.City{
			ID: id, Number: i + 1, Name: id, Currency: "DKK", Timezone: "Europe/Copenhagen", BoundaryGeoJSON: read("boundaries/" + id + ".geojson"),
		})
	}
	operator, file := start(t, cities...), string(read("restaurants/copenhagen.geojson"))
	report := loadText(t, operator, file, RestaurantOptions{CloseUnknownHours: true})
	rows := []int{report.Rows, report.Cities["copenhagen"].Rows, report.Cities["frederiksberg"].Rows, len(report.Outside)}
	wantPrinted(t, rows, "[778 660 73 45]")
	wantNotes(t, report.Bad, "feature 158: name: is required")
	wantPrinted(t, report.Counts, "{732 0 0}")
	wantPrinted(t, loadText(t, operator, file, RestaurantOptions{CloseUnknownHours: true}).Counts, "{0 0 732}")

	menu, err := Menu(operator, MenuOptions{Path: data + "menus/takeaway-1.csv", Restaurant: report.Restaurants[0].ID})
	must(t, err)
	wantPrinted(t, []int{menu.Items, menu.MenuVersion}, "[248 1]")
}

func TestTheRouterListsItsCities(t *testing.T) {
	t.Parallel()
	operator := start(t, square("east", 2, "KWD", 11), square("west", 1, "EUR", 10))
	var list api.Cities
	must(t, operator.Do(http.MethodGet, "/cities", "", nil, &list))
	wantPrinted(t, list.Cities, "[{west 1 west EUR UTC 2   null} {east 2 east KWD UTC 3   null}]")
	_, err := fetchCity(operator, "north")
	wantPrinted(t, client.CodeOf(err), "not_found")
}
