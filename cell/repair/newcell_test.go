package repair

import (
	"bytes"
	"testing"

	"tiffin/cell/backup"
	"tiffin/cell/internal/citytest"
	"tiffin/configs"
)

func TestARestoredDirectoryPassesItsAudit(t *testing.T) {
	var made bytes.Buffer
	_, err := backup.Write(&made, citytest.New(t).Replica.FSM)
	citytest.Must(t, err)
	config := configs.Node{
		ID:      "n1",
		DataDir: t.TempDir(),
		Members: []configs.Member{{ID: "n1", Raft: "n1.invalid:7000"}},
		City:    configs.City{ID: "pune", Number: 7, Currency: "INR"},
	}
	restored, err := Restore(t.Context(), config, &made, func(string, int64, int64) {})
	citytest.Must(t, err)
	report, logEntries, err := AuditDirectory(config.DataDir)
	citytest.Must(t, err)
	if restored.StateOf != citytest.Noon || report.Violations != 0 || logEntries != 1 {
		t.Errorf("it restored %+v, with %d log entries and the report %+v", restored, logEntries, report)
	}
}
