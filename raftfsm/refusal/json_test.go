package refusal

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"tiffin/raftfsm/logtime"
)

func refusalOf(t *testing.T, body string) *Error {
	t.Helper()
	var into struct {
		Items []struct {
			Quantity int64               `json:"quantity"`
			Options  map[string][]string `json:"options"`
		} `json:"items"`
		Name  string       `json:"name"`
		Lat   float64      `json:"lat"`
		Open  bool         `json:"open"`
		Until logtime.Time `json:"until"`
	}
	err := json.Unmarshal([]byte(body), &into, json.RejectUnknownMembers(true))
	if err == nil {
		t.Fatalf("%s was accepted", body)
	}
	return OfJSON(err)
}

func TestJSONRefusalsNameTheField(t *testing.T) {
	for body, want := range map[string]string{
		``:                                  "body: the JSON ends too soon",
		`[]`:                                "body: must be an object",
		`{} {}`:                             "body: not valid JSON at byte 3",
		`{"items":[`:                        "items: the JSON ends too soon",
		`{"name":"a","name":"b"}`:           "name: not valid JSON at byte 12",
		"{\"name\":\"\xff\"}":               "name: not valid JSON at byte 9",
		`{"colour":1}`:                      "colour: unknown field",
		`{"items":[{},{"qty":1}]}`:          "items[1].qty: unknown field",
		`{"items":{}}`:                      "items: must be a list",
		`{"items":[{"quantity":"2"}]}`:      "items[0].quantity: must be a whole number",
		`{"items":[{"quantity":1.5}]}`:      "items[0].quantity: must be a whole number",
		`{"items":[{"options":{"a":[1]}}]}`: "items[0].options.a[0]: must be a string",
		`{"items":[{"quantity":9223372036854775808}]}`: "items[0].quantity: the number is out of range",
		`{"lat":"north"}`:  "lat: must be a number",
		`{"lat":1e999}`:    "lat: the number is out of range",
		`{"open":1}`:       "open: must be true or false",
		`{"until":5}`:      "until: must be a string",
		`{"until":"noon"}`: "until: must be an RFC 3339 time",
	} {
		if got := refusalOf(t, body); got.Code != InvalidRequest || !strings.HasPrefix(got.Detail, want) {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestALongFieldNameIsCutBetweenCharacters(t *testing.T) {
	detail := refusalOf(t, `{"`+strings.Repeat("é", 5000)+`":1}`).Detail
	if len(detail) > 250 || !utf8.ValidString(detail) || !strings.HasSuffix(detail, "…: unknown field") {
		t.Errorf("got %q", detail)
	}
}
