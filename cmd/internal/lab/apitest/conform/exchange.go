package conform

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"tiffin/httpd/api"
)

const (
	jsonType    = "application/json"
	problemType = "application/problem+json"
	streamType  = "text/event-stream"
)

// Request is what a caller sent.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
}

// Reply is what the caller got back. For a stream, the body is the whole messages that have arrived so far.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

func (c *Checker) find(request Request) *operation {
	path := request.URL.EscapedPath()
	for _, op := range c.operations {
		if op.method == request.Method && op.path.MatchString(path) {
			return op
		}
	}
	return nil
}

// CheckReply says how a reply departs from the file. A request that the file does not describe must be refused.
func (c *Checker) CheckReply(request Request, reply Reply) error {
	c.replies.Add(1)
	op := c.find(request)
	if op == nil {
		if reply.Status != http.StatusNotFound && reply.Status != http.StatusMethodNotAllowed {
			return fmt.Errorf("the route is not described, and gave %d", reply.Status)
		}
		return c.fits("/components/schemas/Problem", reply.Body)
	}
	described := op.Responses[strconv.Itoa(reply.Status)]
	if described == nil {
		return fmt.Errorf("%s has no reply with the status %d: %.500s", op.ID, reply.Status, reply.Body)
	}
	for name, header := range described.Headers {
		if header.Required && reply.Header.Get(name) == "" {
			return fmt.Errorf("%s gave %d without the header %s", op.ID, reply.Status, name)
		}
	}
	if reply.Status < http.StatusBadRequest && reply.Status != http.StatusNotModified {
		op.succeeded.Store(true)
	}
	if request.Method == http.MethodHead {
		return nil
	}
	if err := c.checkBody(described, reply.Header.Get("Content-Type"), reply.Body); err != nil {
		return fmt.Errorf("%s gave %d: %w", op.ID, reply.Status, err)
	}
	return nil
}

func (c *Checker) checkBody(described *response, contentType string, body []byte) error {
	mediaType, _, _ := mime.ParseMediaType(contentType)
	form, known := described.Content[mediaType]
	_, takesAny := described.Content["*/*"]
	switch {
	case len(described.Content) == 0 && len(body) > 0:
		return fmt.Errorf("there should be no body, but there is %.500s", body)
	case len(described.Content) > 0 && !known && !takesAny:
		return fmt.Errorf("the content type %q is not described", contentType)
	case form.Schema == nil:
		return nil
	case mediaType == streamType:
		return c.checkMessages(described, body)
	case mediaType == jsonType || mediaType == problemType:
		return c.fits(described.schemaAt(mediaType), body)
	default:
		return nil
	}
}

// CheckMessages says how some whole messages of a stream depart from the file.
func (c *Checker) CheckMessages(request Request, text []byte) error {
	return c.checkMessages(c.find(request).Responses["200"], text)
}

func (c *Checker) checkMessages(described *response, text []byte) error {
	for message := range strings.SplitSeq(string(text), "\n\n") {
		fields := map[string]string{"event": "message"}
		for line := range strings.SplitSeq(message, "\n") {
			name, value, _ := strings.Cut(line, ": ")
			fields[name] = value
		}
		if fields["data"] == "" {
			continue
		}
		c.messages.Add(1)
		asJSON := fmt.Appendf(nil, `{"event":%q,"data":%s}`, fields["event"], fields["data"])
		if err := c.fits(described.schemaAt(streamType)+"/contentSchema/items", asJSON); err != nil {
			return err
		}
	}
	return nil
}

// CheckRequest says how a request departs from the file. A request that succeeded should not depart from it.
func (c *Checker) CheckRequest(request Request) error {
	op := c.find(request)
	if op == nil {
		return errors.New("the route is not described")
	}
	return c.checkRequest(op, request)
}

// CheckWebhook is CheckRequest for what a city sends to a webhook.
func (c *Checker) CheckWebhook(request Request) error { return c.checkRequest(c.webhook, request) }

func (c *Checker) checkRequest(op *operation, request Request) error {
	query := request.URL.Query()
	for _, p := range op.Parameters {
		missingFromQuery := p.In == "query" && !query.Has(p.Name)
		missingFromHeaders := p.In == "header" && request.Header.Get(p.Name) == ""
		if p.Required && (missingFromQuery || missingFromHeaders) {
			return fmt.Errorf("%s requires %s", op.ID, p.Name)
		}
		if p.In == "query" {
			query.Del(p.Name)
		}
	}
	if len(query) > 0 && op != c.webhook {
		return fmt.Errorf("%s has no parameter for %s", op.ID, query.Encode())
	}
	body := api.JSONText(request.Body)
	if op.RequestBody != nil {
		return c.fits(op.RequestBody.schemaAt(jsonType), body)
	}
	if string(body) != "{}" {
		return fmt.Errorf("%s takes no body, but got %.500s", op.ID, body)
	}
	return nil
}

// Unseen lists the operations for which no successful reply has been checked.
func (c *Checker) Unseen() (ids []string) {
	for _, op := range c.operations {
		if !op.succeeded.Load() {
			ids = append(ids, op.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

// String says how much has been checked.
func (c *Checker) String() string {
	return fmt.Sprintf("%d replies and %d stream messages of %d operations", c.replies.Load(), c.messages.Load(), len(c.operations))
}
