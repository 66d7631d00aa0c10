package api

// ArchivePage is the reply of GET /cities/{id}/archive, oldest first.
type ArchivePage[O any] struct {
	Orders     []O            `json:"orders"`
	Kept       map[string]int `json:"kept"` // old orders that are still needed, by the cause
	NextCursor *string        `json:"nextCursor"`
}

// ArchivedOrder is all that a city has of an order, and one line of an archive.
type ArchivedOrder struct {
	Order    Order           `json:"order"`
	Events   []AuditEvent    `json:"events"`
	Entries  []Entry         `json:"entries"`
	Payments []PaymentRecord `json:"payments"`
	Messages []Message       `json:"messages"` // its notifications and offers
	Timezone string          `json:"timezone"`
}

// Removal is the body of POST /cities/{id}/archive/removals.
type Removal struct {
	Orders []Copy `json:"orders"`
}

// Copy names an order as an archive has it. If it has changed since, it stays.
type Copy struct {
	OrderID string `json:"orderId"`
	Version int    `json:"version"`
	Entries int    `json:"entries"` // how many
}

// Removed is the reply to a Removal.
type Removed struct {
	Removed int `json:"removed"`
	Kept    int `json:"kept"`
}

// ErasureBody is the body of POST /cities/{id}/erasures.
type ErasureBody struct {
	CustomerID string `json:"customerId"`
	Cursor     string `json:"cursor,omitempty"`
}

// Erased is the reply to it. With a cursor, it must be sent again to reach older orders.
type Erased struct {
	Erased     int     `json:"erased"`
	Unsettled  int     `json:"unsettled"` // orders that were left as they are
	NextCursor *string `json:"nextCursor"`
}
