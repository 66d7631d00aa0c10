package sandbox

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// reply is an answer, and what is to happen to it on the way.
type reply struct {
	status   int
	body     []byte
	replayed bool
	slow     bool
	dropped  bool
}

func success(object any) reply {
	return reply{status: http.StatusOK, body: encode(object)}
}

// apiError is Stripe's error object.
type apiError struct {
	Type        string        `json:"type"`
	Code        string        `json:"code,omitempty"`
	DeclineCode string        `json:"decline_code,omitempty"`
	Param       string        `json:"param,omitempty"`
	Message     string        `json:"message"`
	Intent      *intentObject `json:"payment_intent,omitzero"`
}

func invalid(code, param, message string) apiError {
	return apiError{Type: "invalid_request_error", Code: code, Param: param, Message: message}
}

func (e apiError) about(in *intent) apiError {
	e.Intent = new(in.object(false))
	return e
}

func (e apiError) reply(status int) reply {
	return reply{status: status, body: encode(map[string]apiError{"error": e})}
}

func badRequest(code, param, message string) reply {
	return invalid(code, param, message).reply(http.StatusBadRequest)
}

// encode cannot fail on the sandbox's own types. Bytes that are not UTF-8, which
// a caller can get into a message, are replaced.
func encode(value any) []byte {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return data
}
