package raftfsm

import (
	"crypto/sha256"
	"fmt"

	"github.com/tinylib/msgp/msgp"

	"tiffin/raftfsm/command"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

// A log entry is one byte of format, the leader's time, and then one or more requests. Each request is
// a command's number, the command, and its envelope. All but the first byte are MessagePack.

const (
	logFormat     = 1
	maxTraceBytes = 64
	upgradeAdvice = "upgrade this node to the release that the leader runs"
)

// Request is a command with everything else that its apply may know.
type Request struct {
	Command command.Command
	Actor   order.Actor
	Survey  command.Survey
	// A repeat with the same Key gets the first success again, and one with the same
	// RequestID gets the first answer of any kind.
	Key       string
	RequestID string
}

// Encode checks a request and returns its form in the log.
func Encode(request Request) ([]byte, error) {
	if len(request.Actor.ID) > command.MaxActorBytes {
		return nil, refusal.New(refusal.InvalidRequest, "sub: the token's subject has more than %d bytes", command.MaxActorBytes)
	}
	if err := command.Check(request.Command); err != nil {
		return nil, err
	}
	encoded, err := appendCommand(nil, request.Command)
	if err != nil {
		return nil, err
	}
	envelope := command.Envelope{
		Actor:     request.Actor,
		Survey:    request.Survey,
		Key:       receiptName(request.Actor, request.Key),
		RequestID: receiptName(request.Actor, request.RequestID),
		Trace:     request.RequestID[:min(len(request.RequestID), maxTraceBytes)],
	}
	if request.Key != "" || request.RequestID != "" {
		envelope.Fingerprint = shortHash(encoded)
	}
	if logged := command.WithoutPricedLines(request.Command, &request.Survey); logged != request.Command {
		encoded, err = appendCommand(encoded[:0], logged)
		if err != nil {
			return nil, err
		}
	}
	return envelope.MarshalMsg(encoded)
}

func appendCommand(to []byte, c command.Command) ([]byte, error) {
	return c.MarshalMsg(msgp.AppendInt(to, command.NumberOf(c)))
}

// receiptName hashes a key or request id together with its caller, so that two callers may use the same one.
func receiptName(caller order.Actor, name string) command.Hash {
	if name == "" {
		return command.Hash{}
	}
	scoped := msgp.AppendString(nil, caller.String())
	return shortHash(msgp.AppendString(scoped, name))
}

func shortHash(data []byte) command.Hash {
	sum := sha256.Sum256(data)
	return command.Hash(sum[:len(command.Hash{})])
}

// Pack makes one log entry of encoded requests, which are applied in order and all at one time.
func Pack(at logtime.Time, requests [][]byte) []byte {
	size := 1 + msgp.Int64Size
	for _, request := range requests {
		size += len(request)
	}
	entry := make([]byte, 0, size)
	entry = append(entry, logFormat)
	entry = msgp.AppendInt64(entry, int64(at))
	for _, request := range requests {
		entry = append(entry, request...)
	}
	return entry
}

// TimeOf returns the time that the leader gave an entry, or 0 if the data is no entry.
func TimeOf(entry []byte) logtime.Time {
	if len(entry) == 0 || entry[0] != logFormat {
		return 0
	}
	at, _, _ := msgp.ReadInt64Bytes(entry[1:])
	return logtime.Time(at)
}

// loggedRequest is a request as it is read back from the log.
type loggedRequest struct {
	command  command.Command
	envelope command.Envelope
}

// unpack decodes a whole entry, so that nothing of it is applied unless all of it can be.
func unpack(entry []byte) (logtime.Time, []loggedRequest, error) {
	if len(entry) == 0 || entry[0] != logFormat {
		return 0, nil, fmt.Errorf("its format is not %d, which this release reads; %s", logFormat, upgradeAdvice)
	}
	at, rest, err := msgp.ReadInt64Bytes(entry[1:])
	if err != nil {
		return 0, nil, damaged(err)
	}
	var requests []loggedRequest
	for len(rest) > 0 {
		var request loggedRequest
		rest, err = request.decode(rest)
		if err != nil {
			return 0, nil, err
		}
		requests = append(requests, request)
	}
	return logtime.Time(at), requests, nil
}

// decode reads one request, and returns the bytes that follow it.
func (r *loggedRequest) decode(encoded []byte) ([]byte, error) {
	number, rest, err := msgp.ReadIntBytes(encoded)
	if err != nil {
		return nil, damaged(err)
	}
	r.command = command.New(number)
	if r.command == nil {
		return nil, fmt.Errorf("this release does not know command %d; %s", number, upgradeAdvice)
	}
	if err := checkLengths(rest); err != nil {
		return nil, damaged(err)
	}
	rest, err = r.command.UnmarshalMsg(rest)
	if err != nil {
		return nil, damaged(err)
	}
	rest, err = r.envelope.UnmarshalMsg(rest)
	if err != nil {
		return nil, damaged(err)
	}
	if err := command.CheckKnown(r.command); err != nil {
		return nil, fmt.Errorf("%w; %s", err, upgradeAdvice)
	}
	return rest, nil
}

// checkLengths walks over a command and its envelope without decoding them.
// A decoder would believe a damaged length, and ask for that much memory.
func checkLengths(request []byte) error {
	envelope, err := msgp.Skip(request)
	if err != nil {
		return err
	}
	_, err = msgp.Skip(envelope)
	return err
}

func damaged(cause error) error { return fmt.Errorf("it is damaged: %w", cause) }
