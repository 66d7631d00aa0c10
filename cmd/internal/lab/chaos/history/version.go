package history

// Upgrade is what the run saw of the cell's passing from version 1 to version 2, which changes some rules of money.
// Its zero value is a cell that was at version 2 throughout.
type Upgrade struct {
	// OldUntil is the last moment at which a node was seen to run the first release.
	OldUntil Moment `json:"oldUntil"`
	// NewFrom is the first moment at which a node was seen at version 2, or Never.
	NewFrom Moment `json:"newFrom"`
}

// Never is later than any moment of a run.
const Never = Moment(1<<63 - 1)
