package client

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"

	"tiffin/httpd/api"
)

const maxLineBytes = 4 << 20

// Stream is a stream of server-sent events. One goroutine may read it, and any may close it.
type Stream struct {
	body  io.Closer
	lines *bufio.Scanner
}

// Stream opens the stream at path, after the event afterID or, with 0, wherever a new
// stream starts. It does not reconnect: open another after the last Seq that was read.
func (c *Caller) Stream(ctx context.Context, path string, afterID uint64) (*Stream, error) {
	header := http.Header{"Accept": {"text/event-stream"}}
	if afterID != 0 {
		header.Set(api.HeaderLastEventID, strconv.FormatUint(afterID, 10))
	}
	body, err := c.Open(ctx, path, header)
	if err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxLineBytes)
	return &Stream{body: body, lines: lines}, nil
}

// Open makes a GET request, and returns the reply's body to be read as it arrives.
func (c *Caller) Open(ctx context.Context, path string, header http.Header) (io.ReadCloser, error) {
	if c.mintErr != nil {
		return nil, c.mintErr
	}
	if c.client.pool == nil {
		return nil, errors.New("a client over a transport of its own cannot open streams")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.client.baseURL+path, nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.client.streamer.Do(request)
	if err != nil {
		return nil, &NoReply{err}
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxLineBytes))
		return nil, problemOf(response.StatusCode, body)
	}
	return response.Body, nil
}

// Next waits for the next unnamed message, passing over comments and named messages.
// It returns io.EOF if the server ends the stream, and drops a message that was cut short.
func (s *Stream) Next() (api.Event, error) {
	var data []byte
	named := false
	for s.lines.Scan() {
		line := s.lines.Bytes()
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch {
		case string(field) == "event":
			named = true
		case string(field) == "data":
			data = append(data, value...)
			data = append(data, '\n')
		case len(line) > 0: // an id, which the data repeats, or a comment
		case named || data == nil:
			data, named = nil, false
		default:
			var event api.Event
			if err := json.Unmarshal(data, &event); err != nil {
				return api.Event{}, fmt.Errorf("decode an event: %w", err)
			}
			return event, nil
		}
	}
	return api.Event{}, cmp.Or(s.lines.Err(), io.EOF)
}

// Close ends the stream, and any Next that is waiting.
func (s *Stream) Close() { _ = s.body.Close() }
