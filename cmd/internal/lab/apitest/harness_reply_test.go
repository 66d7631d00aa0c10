package apitest

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// absent in a pattern stands for a field that must not be there.
const absent = "<absent>"

type reply struct {
	t       testing.TB
	request string
	status  int
	header  http.Header
	body    string
}

func (r reply) String() string {
	return fmt.Sprintf("%.200s gave %d %.3000s", r.request, r.status, r.body)
}

// is ends the test unless the reply has the status, and fits the JSON pattern if there is
// one. An object may have more fields than its pattern, but a list no more elements.
func (r reply) is(status int, pattern string) reply {
	r.t.Helper()
	if fault := r.differs(status, pattern); fault != "" {
		r.t.Fatal(fault)
	}
	return r
}

func (r reply) differs(status int, pattern string) (fault string) {
	r.t.Helper()
	if r.status != status {
		return fmt.Sprintf("want status %d, but %s", status, r)
	}
	if pattern != "" {
		if fault := mismatch("", r.parse(r.body), r.parse(pattern)); fault != "" {
			return fmt.Sprintf("%s: %s", fault, r)
		}
	}
	return ""
}

// refuses fails the test unless the reply is a problem whose detail starts with the field.
func (r reply) refuses(status int, code, field string) {
	r.t.Helper()
	if fault := r.differs(status, fmt.Sprintf(`{"status":%d,"code":%q}`, status, code)); fault != "" {
		r.t.Error(fault)
	} else if kind := r.header.Get("Content-Type"); kind != "application/problem+json" {
		r.t.Errorf("the content type is %q: %s", kind, r)
	} else if !strings.HasPrefix(r.text("detail"), field) {
		r.t.Errorf("the detail does not name %s: %s", field, r)
	}
}

// at is the value at a path such as "children.0.state", or nil.
func (r reply) at(path string) any {
	r.t.Helper()
	value := r.parse(r.body)
	for name := range strings.SplitSeq(path, ".") {
		list, _ := value.([]any)
		object, _ := value.(map[string]any)
		value = object[name]
		if i, err := strconv.Atoi(name); err == nil && i < len(list) {
			value = list[i]
		}
	}
	return value
}

func (r reply) text(path string) string {
	r.t.Helper()
	text, ok := r.at(path).(string)
	if !ok {
		r.t.Fatalf("no text at %s: %s", path, r)
	}
	return text
}

// column is one text field of each element of a list.
func (r reply) column(list, field string) (texts []string) {
	r.t.Helper()
	elements, ok := r.at(list).([]any)
	if !ok {
		r.t.Fatalf("no list at %s: %s", list, r)
	}
	for i := range elements {
		texts = append(texts, r.text(fmt.Sprintf("%s.%d.%s", list, i, field)))
	}
	return texts
}

func (r reply) parse(text string) (value any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		r.t.Fatalf("%s: %v in %q", r.request, err, text)
	}
	return value
}

// mismatch says where a value first departs from a pattern, or is "".
func mismatch(path string, got, want any) string {
	switch want := want.(type) {
	case map[string]any:
		if object, ok := got.(map[string]any); ok {
			return objectMismatch(path, object, want)
		}
	case []any:
		if list, ok := got.([]any); ok && len(list) == len(want) {
			for i := range want {
				if fault := mismatch(fmt.Sprintf("%s[%d]", path, i), list[i], want[i]); fault != "" {
					return fault
				}
			}
			return ""
		}
	default:
		if got == want {
			return ""
		}
	}
	return fmt.Sprintf("%s is %v, want %v", path, got, want)
}

func objectMismatch(path string, got, want map[string]any) string {
	for name, pattern := range want {
		value, present := got[name]
		if !present {
			value = absent
		}
		if fault := mismatch(path+"."+name, value, pattern); fault != "" {
			return fault
		}
	}
	return ""
}

func TestPatternsTellRepliesApart(t *testing.T) {
	got := reply{t: t, status: 200, body: `{"a":1,"none":null,"list":[{"b":"x"}]}`}
	for pattern, fits := range map[string]bool{
		`{"a":1,"none":null,"list":[{"b":"x"}]}`: true,
		`{"list":[{}],"c":"<absent>"}`:           true,
		`{"a":2}`:                                false,
		`{"a":{}}`:                               false,
		`{"c":null}`:                             false,
		`{"none":"<absent>"}`:                    false,
		`{"none":[]}`:                            false,
		`{"list":[]}`:                            false,
		`{"list":[{"b":"y"}]}`:                   false,
	} {
		if fault := got.differs(200, pattern); (fault == "") != fits {
			t.Errorf("%s: got %q, want a fit: %v", pattern, fault, fits)
		}
	}
}
