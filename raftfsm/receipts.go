package raftfsm

import (
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/state"
)

// IsAnswered tells whether a request's key or id has a receipt, so that logging the request would only give an answer again.
func IsAnswered(v *state.View, request *Request) bool {
	return state.HasReceipt[command.Receipt](v, state.ByKey, receiptName(request.Actor, request.Key)) ||
		state.HasReceipt[command.Receipt](v, state.ByRequestID, receiptName(request.Actor, request.RequestID))
}
