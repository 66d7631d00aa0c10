package api

// Concerns is what a person should know about a city. Alerts fire on the same.
type Concerns struct {
	// What needs a person now, with the gravest kinds first.
	NeedsAttention []Concern `json:"needsAttention"`
	// What the city still lacks for taking real orders.
	BeforeGoingLive []Concern `json:"beforeGoingLive"`
}

// Concern is one thing that somebody should put right.
type Concern struct {
	// A name that never changes, such as `disk_low`. docs/runbook.md lists the codes. A later release may add some.
	Code string `json:"code"`
	// The node or the consumer, if it is about only one.
	About string `json:"about,omitempty"`
	// What is wrong, in English.
	Detail string `json:"detail"`
	// What to do about it, in English.
	Advice string `json:"advice"`
	// The part of the manual that says more.
	Runbook string `json:"runbook"`
}

var exampleConcerns = Concerns{NeedsAttention: []Concern{{
	Code:    "clock_wrong",
	About:   "blr-2",
	Detail:  "blr-2's clock is 1m30s behind the cell's",
	Advice:  "Make sure that every host of the cell keeps its time by NTP.",
	Runbook: "docs/runbook.md#a-wrong-clock",
}}}
