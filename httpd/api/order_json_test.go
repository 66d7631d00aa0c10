package api

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/go-json-experiment/json"
)

// fill sets every field to a random value or leaves it empty. A field that is added to an order but not to its encoder
// therefore makes the test fail.
func fill(random *rand.Rand, value reflect.Value, emptyOneIn int) {
	if value.Kind() != reflect.Struct && random.IntN(emptyOneIn) == 0 {
		return
	}
	switch value.Kind() {
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(random, value.Elem(), emptyOneIn)
	case reflect.Struct:
		for _, field := range value.Fields() {
			fill(random, field, emptyOneIn)
		}
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 2, 2).Slice(0, random.IntN(3)))
		fallthrough
	case reflect.Array:
		for i := range value.Len() {
			fill(random, value.Index(i), emptyOneIn)
		}
	case reflect.Map:
		value.Set(reflect.ValueOf(map[string][]string{"spice": {"mild"}, "size": nil}))
	case reflect.String:
		value.SetString([]string{"dosa", "<\"ದೋಸೆ\"\n\u2028\\>", "\xff"}[random.IntN(3)])
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Uint64:
		value.SetUint(random.Uint64())
	case reflect.Float64:
		value.SetFloat(random.Float64())
	default:
		value.SetInt(random.Int64N(2e12) - 1000)
	}
}

func TestOrdersAndEventsAreEncodedAsReflectionWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 2000 {
		var o Order
		fill(random, reflect.ValueOf(&o).Elem(), 2+i%6)
		var e Event
		fill(random, reflect.ValueOf(&e).Elem(), 2+i%6)
		for _, reply := range []any{o, &e} {
			want, err := json.Marshal(reply, encoding)
			if got := AppendJSON(nil, reply); err != nil || string(got) != string(want) {
				t.Fatalf("got  %s\nwant %s, %v", got, want, err)
			}
		}
	}
}

func BenchmarkOrderJSON(b *testing.B) {
	child := Child{ChildID: "924634556840017921-1", ETA: ETA{new(24), &[2]int{20, 31}}, Part: Part{Lines: make([]Line, 5)}}
	var text []byte
	for b.Loop() {
		text = AppendJSON(text[:0], Order{Children: []Child{child, child}})
	}
}
