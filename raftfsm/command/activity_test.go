package command

import (
	"slices"
	"testing"
)

// notRecorded lists the commands that leave no entry in the trail, by the reason.
var notRecorded = map[string][]string{
	"the order's own history has it": {
		"Place", "Act", "AnswerOffer", "VisitDoor", "Refund", "Adjust", "PayDebt", "AdoptDebtPayment",
		"Reassign", "AddNote", "ClearFlag", "Force",
	},
	"it is a customer's or courier's own affair": {
		"MakeQuote", "ForgetCard", "OpenGroup", "JoinGroup", "RemoveMember", "PutGroupItems", "QuoteGroup", "DeclareShift",
	},
	"the cell does it by itself": {
		"Tick", "ConfirmCall", "RenewCallKey", "HearNotice", "Round", "Arrive", "RecordProgress", "SetAside",
		"ContinuePayoutRun", "RaiseVersion", "FinishRegrowing",
	},
	"it changes nothing": {"Checkpoint"},
}

func TestEveryCommandIsRecordedOrSaysWhyNot(t *testing.T) {
	var excused []string
	for _, names := range notRecorded {
		excused = append(excused, names...)
	}
	for number := range typesByNumber {
		c := New(number)
		_, isRecorded := c.(recorded)
		if isRecorded == slices.Contains(excused, NameOf(c)) {
			t.Errorf("%s must either have the method describe, as activity.go explains, or be listed in notRecorded", NameOf(c))
		}
	}
}

func TestOnlyTheHostOfAWebhookIsRecorded(t *testing.T) {
	for _, url := range []string{
		"https://hooks.example:8443",
		"https://hooks.example:8443/T01/hush",
		"https://me:hu@sh@hooks.example:8443/",
		"https://hooks.example:8443?to=a@b/hush",
		"https://hooks.example:8443#hush",
	} {
		if host := hostOf(url); host != "hooks.example:8443" {
			t.Errorf("the host of %s is %q", url, host)
		}
	}
}
