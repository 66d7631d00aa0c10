package chaos

import "testing"

// lagging has the nodes ship their log once a minute.
var lagging = []edit{
	{"cell/backup/shipping/log.go", "interval = 500 * time.Millisecond", "interval = time.Minute"},
	{"cell/backup/shipping/log.go", "takeover = 1200 * time.Millisecond", "takeover = time.Minute"},
}

var plantedBackupBugs = []plantedBug{
	{
		name:     "shipping lags",
		faults:   "lose-cell",
		caughtBy: "restore",
		saying:   "before the loss, and is missing",
		edits:    lagging,
	},
	{
		name:     "money that is kept for lost orders is not posted",
		faults:   "lose-cell",
		caughtBy: "restored-books",
		saying:   "and the ledger has",
		// Without the lag, a run may lose no order that was charged.
		edits: append([]edit{{"raftfsm/command/revival.go", "if gained != 0 {", "if false {"}}, lagging...),
	},
}

func TestPlantedBugsInBackups(t *testing.T) { testPlanted(t, plantedBackupBugs, "2s") }
