package raftfsm

import (
	"crypto/sha256"
	"fmt"
	"reflect"

	"github.com/tinylib/msgp/msgp"

	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

//msgp:ignore Command Request decoded

// logFormat is the first byte of every log entry.
const logFormat = 1

// maxActorBytes bounds a caller's id. It becomes part of a key, and a key too long for
// the state file would halt every node.
const maxActorBytes = 1024

const maxTraceBytes = 64

// Command is one change to a city.
type Command interface {
	msgp.Marshaler
	msgp.Unmarshaler
	// check refuses what is malformed. It runs before the command enters the log and never
	// on replay, so that a later release may be stricter without changing history.
	check() error
	// apply stages the change, or refuses it.
	apply(*txn) error
}

// commands gives each command the number that stands for it in the log: only append.
var commands = []Command{
	1:  (*Lead)(nil),
	2:  (*Tick)(nil),
	3:  (*PatchRules)(nil),
	4:  (*PutRestaurant)(nil),
	5:  (*PutMenu)(nil),
	6:  (*SetAvailability)(nil),
	7:  (*MakeQuote)(nil),
	8:  (*Place)(nil),
	9:  (*Act)(nil),
	10: (*ConfirmCall)(nil),
	11: (*PutCourier)(nil),
	12: (*Round)(nil),
	13: (*AnswerOffer)(nil),
	14: (*Arrive)(nil),
	15: (*PutCoupon)(nil),
	16: (*Refund)(nil),
	17: (*Adjust)(nil),
	18: (*HearNotice)(nil),
	19: (*RecordPayout)(nil),
	20: (*ForgetCard)(nil),
	21: (*Checkpoint)(nil),
	22: (*SetPause)(nil),
	23: (*OpenGroup)(nil),
	24: (*JoinGroup)(nil),
	25: (*RemoveMember)(nil),
	26: (*PutGroupItems)(nil),
	27: (*QuoteGroup)(nil),
	28: (*DeclareShift)(nil),
	29: (*Reassign)(nil),
	30: (*AddNote)(nil),
	31: (*ClearFlag)(nil),
	32: (*Force)(nil),
	33: (*PutWebhook)(nil),
	34: (*RemoveConsumer)(nil),
	35: (*Rewind)(nil),
	36: (*RecordProgress)(nil),
	37: (*SetAccess)(nil),
	38: (*ResumePayments)(nil),
	39: (*RemoveArchived)(nil),
	40: (*Erase)(nil),
}

// FirstReleaseCommands is the commands that every node knows. A later one waits until all have said that they know it.
const FirstReleaseCommands = 40

// KnownCommands is the highest number that this release knows.
func KnownCommands() int { return len(commands) - 1 }

// NumberOf is what stands for a command in the log.
func NumberOf(command Command) int { return commandNumbers[reflect.TypeOf(command)] }

var commandNumbers = func() map[reflect.Type]int {
	numbers := map[reflect.Type]int{}
	for number, command := range commands {
		numbers[reflect.TypeOf(command)] = number
	}
	return numbers
}()

// Request is a command with all else that its apply may know.
type Request struct {
	Command Command
	Actor   order.Actor
	Survey  Survey
	// A repeat with the same Key gets the first success again, and one with the same
	// RequestID the first answer of any kind.
	Key       string
	RequestID string
}

// digest is a truncated SHA-256.
type digest [16]byte

func digestOf(data []byte) digest {
	sum := sha256.Sum256(data)
	return digest(sum[:len(digest{})])
}

// envelope follows each command in the log. A digest is 0 if the request had no such name.
type envelope struct {
	Actor       order.Actor `msg:"1"`
	Survey      Survey      `msg:"2"`
	Key         digest      `msg:"3"`
	RequestID   digest      `msg:"4"`
	Fingerprint digest      `msg:"5"`           // of the command, which leaves out the survey
	Trace       string      `msg:"6,omitempty"` // the request id, for each replica's log
}

// nameOf scopes a key or request id to its caller.
func nameOf(caller order.Actor, name string) digest {
	if name == "" {
		return digest{}
	}
	return digestOf(msgp.AppendString(msgp.AppendString(nil, caller.String()), name))
}

// Encode checks a request and returns its form in the log.
func Encode(request Request) ([]byte, error) {
	if len(request.Actor.ID) > maxActorBytes {
		return nil, refusal.New(refusal.InvalidRequest, "sub: the token's subject has more than %d bytes", maxActorBytes)
	}
	if err := request.Command.check(); err != nil {
		return nil, err
	}
	encoded := msgp.AppendInt(nil, NumberOf(request.Command))
	encoded, err := request.Command.MarshalMsg(encoded)
	if err != nil {
		return nil, err
	}
	sealed := envelope{Actor: request.Actor, Survey: request.Survey, Key: nameOf(request.Actor, request.Key), RequestID: nameOf(request.Actor, request.RequestID)}
	if sealed.Trace = request.RequestID[:min(len(request.RequestID), maxTraceBytes)]; request.Key != "" || request.RequestID != "" {
		sealed.Fingerprint = digestOf(encoded)
	}
	return sealed.MarshalMsg(encoded)
}

// Pack makes one log entry of encoded requests, which are applied in order at one time.
func Pack(at logtime.Time, requests [][]byte) []byte {
	size := 1 + msgp.Int64Size
	for _, request := range requests {
		size += len(request)
	}
	entry := msgp.AppendInt64(append(make([]byte, 0, size), logFormat), int64(at))
	for _, request := range requests {
		entry = append(entry, request...)
	}
	return entry
}

type decoded struct {
	command  Command
	envelope envelope
}

const upgradeAdvice = "upgrade this node to the release that the leader runs"

// unpack decodes a whole entry before any of it is applied.
func unpack(entry []byte) (logtime.Time, []decoded, error) {
	if len(entry) == 0 || entry[0] != logFormat {
		return 0, nil, fmt.Errorf("its format is not %d, which this release reads; %s", logFormat, upgradeAdvice)
	}
	at, rest, err := msgp.ReadInt64Bytes(entry[1:])
	var requests []decoded
	for err == nil && len(rest) > 0 {
		var number int
		if number, rest, err = msgp.ReadIntBytes(rest); err != nil {
			break
		}
		if number < 1 || number >= len(commands) {
			return 0, nil, fmt.Errorf("this release does not know command %d; %s", number, upgradeAdvice)
		}
		if err = checkLengths(rest); err != nil {
			break
		}
		request := decoded{command: reflect.New(reflect.TypeOf(commands[number]).Elem()).Interface().(Command)}
		if rest, err = request.command.UnmarshalMsg(rest); err == nil {
			rest, err = request.envelope.UnmarshalMsg(rest)
		}
		if patch, is := request.command.(*PatchRules); is && err == nil && !patch.readable() {
			return 0, nil, fmt.Errorf("it sets a rule that this release does not know; %s", upgradeAdvice)
		}
		requests = append(requests, request)
	}
	if err != nil {
		return 0, nil, fmt.Errorf("it is damaged: %w", err)
	}
	return logtime.Time(at), requests, nil
}

// checkLengths walks a command and its envelope. A decoder would believe a damaged length, and ask for that much memory.
func checkLengths(request []byte) error {
	envelope, err := msgp.Skip(request)
	if err == nil {
		_, err = msgp.Skip(envelope)
	}
	return err
}
