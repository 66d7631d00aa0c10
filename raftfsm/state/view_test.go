package state

import (
	"reflect"
	"testing"
)

// A View's exported methods come from its subjects, so a method that two of them declare would silently vanish.
// An exported field would let a reader write.
func TestAViewHasEveryReadOfItsSubjectsAndNoExportedField(t *testing.T) {
	view := reflect.TypeFor[*View]()
	for field := range view.Elem().Fields() {
		if field.IsExported() {
			t.Errorf("the field %s is exported", field.Name)
		}
		for method := range reflect.PointerTo(field.Type).Methods() {
			if _, found := view.MethodByName(method.Name); !found {
				t.Errorf("a View lacks %s.%s", field.Name, method.Name)
			}
		}
	}
}

// With an exported field, a reader could wrap its View in a Txn and commit outside the log.
func TestNoOtherPackageCanMakeAWriterOfAView(t *testing.T) {
	for _, writer := range []reflect.Type{reflect.TypeFor[Txn](), reflect.TypeFor[State]()} {
		for field := range writer.Fields() {
			if field.IsExported() {
				t.Errorf("%s.%s is exported", writer.Name(), field.Name)
			}
		}
	}
}
