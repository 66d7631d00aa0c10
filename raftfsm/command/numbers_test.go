package command

import (
	"testing"

	"tiffin/raftfsm/state"
)

// Logs, backups and the format fixtures already hold these numbers. Add to the list when a release brings new commands.
var releasedNames = []string{
	1: "Lead", 2: "Tick", 3: "PatchRules", 4: "PutRestaurant", 5: "PutMenu", 6: "SetAvailability",
	7: "MakeQuote", 8: "Place", 9: "Act", 10: "ConfirmCall", 11: "PutCourier", 12: "Round",
	13: "AnswerOffer", 14: "Arrive", 15: "PutCoupon", 16: "Refund", 17: "Adjust", 18: "HearNotice",
	19: "RecordPayout", 20: "ForgetCard", 21: "Checkpoint", 22: "SetPause", 23: "OpenGroup", 24: "JoinGroup",
	25: "RemoveMember", 26: "PutGroupItems", 27: "QuoteGroup", 28: "DeclareShift", 29: "Reassign", 30: "AddNote",
	31: "ClearFlag", 32: "Force", 33: "PutWebhook", 34: "RemoveConsumer", 35: "Rewind", 36: "RecordProgress",
	37: "SetAccess", 38: "ResumePayments", 39: "RemoveArchived", 40: "Erase", 41: "RaiseVersion", 42: "SetAside",
}

func TestReleasedCommandsKeepTheirNumbers(t *testing.T) {
	for number := 1; number < len(releasedNames); number++ {
		c := New(number)
		if c == nil || NameOf(c) != releasedNames[number] || NumberOf(c) != number {
			t.Errorf("command %d is %T, want %s", number, c, releasedNames[number])
		}
	}
}

func TestNumbersHaveNoGaps(t *testing.T) {
	for number := 1; number <= len(typesByNumber); number++ {
		if New(number) == nil {
			t.Errorf("no command has the number %d; a new command takes the next free one", number)
		}
	}
}

func TestNothingIsRegisteredTwice(t *testing.T) {
	for want, repeat := range map[string]func(){
		"the commands Lead and Tick both have the number 1": func() { register[Tick](1) },
		"the command Tick has two numbers, 2 and 9999":      func() { register[Tick](9999) },
	} {
		if bug := state.Guard(repeat); bug == nil || bug.Cause != want {
			t.Errorf("got %+v, want the panic %q", bug, want)
		}
	}
}

func TestACommandWaitsForTheVersionThatKnowsIt(t *testing.T) {
	founded, err := state.Open("")
	if err != nil {
		t.Fatal(err)
	}
	if err := CheckVersionAllows(founded.View(), &RaiseVersion{}); err != nil {
		t.Errorf("a cell of version 1 cannot be raised: %v", err)
	}
	if CheckVersionAllows(founded.View(), &SetAside{}) == nil {
		t.Error("a cell of version 1 may log a command of version 2")
	}
}

func TestEveryCommandBelongsToAVersion(t *testing.T) {
	if last := lastNumberAt[state.LatestVersion]; len(typesByNumber) > last {
		t.Errorf("version %d was released with %d commands; add a version for the later ones", state.LatestVersion, last)
	}
}
