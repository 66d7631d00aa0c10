package refusal

import (
	"cmp"
	"encoding"
	"errors"
	"io"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// OfJSON turns a decoding error into a refusal that names the field and hides Go's types.
func OfJSON(err error) *Error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		field := fieldAt(syntax.JSONPointer)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return New(InvalidRequest, "%s: the JSON ends too soon", field)
		}
		return New(InvalidRequest, "%s: not valid JSON at byte %d: %.200v", field, syntax.ByteOffset, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return New(InvalidRequest, "body: not valid JSON")
	}
	field := fieldAt(semantic.JSONPointer)
	switch cause := semantic.Err; {
	case errors.Is(cause, json.ErrUnknownName):
		return New(InvalidRequest, "%s: unknown field", field)
	case errors.Is(cause, strconv.ErrRange):
		return New(InvalidRequest, "%s: the number is out of range", field)
	case cause == nil || errors.Is(cause, strconv.ErrSyntax) || isText(semantic.GoType) && semantic.JSONKind != '"':
		return New(InvalidRequest, "%s: must be %s", field, describe(semantic.GoType))
	default:
		return New(InvalidRequest, "%s: %.200v", field, cause)
	}
}

// fieldAt spells /items/0/quantity as items[0].quantity.
func fieldAt(pointer jsontext.Pointer) string {
	const limit = 200
	var field strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			field.WriteString("[" + token + "]")
		} else {
			field.WriteString("." + token)
		}
		if field.Len() > limit {
			return strings.ToValidUTF8(strings.TrimPrefix(field.String()[:limit], "."), "") + "…"
		}
	}
	return cmp.Or(strings.TrimPrefix(field.String(), "."), "body")
}

func isText(goType reflect.Type) bool {
	return goType != nil && reflect.PointerTo(goType).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func describe(goType reflect.Type) string {
	if goType == nil {
		return "of another type"
	}
	if isText(goType) {
		return "a string"
	}
	switch goType.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a whole number"
	}
}
