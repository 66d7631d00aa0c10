package router

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"tiffin/httpd/api"
)

const (
	idleBufferBytes = 512 // most streams are idle, and there are very many
	maxMessageBytes = 16 << 20
)

var errMessageTooLarge = errors.New("a stream's message is too large")

// messageReader cuts a node's stream into whole messages, so that what a dying node left
// half written never reaches the caller.
type messageReader struct {
	buffer  []byte
	whole   int    // buffer[:whole] is whole messages
	scanned int    // buffer[:scanned] is whole lines, already looked at
	open    bool   // an unfinished message follows buffer[:whole]
	openID  string // the id or mark in that message

	position string // the last id or mark in a whole message; empty before the first
}

// take returns the whole messages read so far. They are valid until the next fill.
func (m *messageReader) take() []byte {
	for {
		line, _, complete := bytes.Cut(m.buffer[m.scanned:], []byte("\n"))
		if !complete {
			return m.buffer[:m.whole]
		}
		m.scanned += len(line) + 1
		m.scanLine(line)
		if !m.open {
			m.whole = m.scanned
			if m.openID != "" {
				m.position = m.openID
				m.openID = ""
			}
		}
	}
}

// scanLine tracks whether a message is open, and its id. A comment or retry line outside a message is complete by itself.
func (m *messageReader) scanLine(line []byte) {
	switch {
	case len(line) == 0:
		m.open = false
	case bytes.HasPrefix(line, []byte(api.StreamMark)):
		m.openID = string(line[len(api.StreamMark):])
	case bytes.HasPrefix(line, []byte("id:")):
		m.open, m.openID = true, string(bytes.TrimSpace(line[len("id:"):]))
	case line[0] != ':' && !bytes.HasPrefix(line, []byte("retry:")):
		m.open = true
	}
}

// fill drops what was taken and reads once. The buffer grows while reads fill it, and
// shrinks again once the stream is quiet.
func (m *messageReader) fill(from io.Reader) error {
	rest := m.buffer[m.whole:]
	wasFull := len(m.buffer) == cap(m.buffer)
	switch {
	case len(rest) >= maxMessageBytes:
		return errMessageTooLarge
	case len(rest) == 0 && cap(m.buffer) != idleBufferBytes:
		m.buffer = make([]byte, 0, idleBufferBytes)
	case wasFull && (m.whole == 0 || cap(m.buffer) < 32<<10):
		m.buffer = append(slices.Grow([]byte(nil), 2*cap(m.buffer)), rest...)
	default:
		m.buffer = append(m.buffer[:0], rest...)
	}
	m.scanned -= m.whole
	m.whole = 0
	n, err := from.Read(m.buffer[len(m.buffer):cap(m.buffer)])
	m.buffer = m.buffer[:len(m.buffer)+n]
	return err
}
