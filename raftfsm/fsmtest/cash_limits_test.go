package fsmtest

import (
	"testing"

	"tiffin/raftfsm/refusal"
)

// Otherwise a kitchen would cook cash orders that no courier may be offered.
func TestTwoPatchesCannotLeaveACashLimitThatNoCourierMayCarry(t *testing.T) {
	s := newScript(t, inMemory)
	s.runAll(`rules {"cashLimit":1000,"maxCourierCash":2000}`)
	s.mustRefuse(`rules {"cashLimit":2001}`, refusal.InvalidRequest)
	s.mustRefuse(`rules {"maxCourierCash":999}`, refusal.InvalidRequest)
	s.runAll(`rules {"cashLimit":2000}`, `rules {"maxCourierCash":0}`, `rules {"cashLimit":9000}`)
}
