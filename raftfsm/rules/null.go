package rules

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// refuseNull stops a null from silently setting a rule to 0.
var refuseNull = json.WithUnmarshalers(json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ any) error {
	if decoder.PeekKind() == 'n' {
		return errors.New("must not be null")
	}
	return errors.ErrUnsupported
}))
