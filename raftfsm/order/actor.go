package order

import "slices"

// Role is the part that someone plays. The numbers are stored: only append.
type Role uint8

// The roles. System is the cell itself, and no token can claim it.
const (
	System Role = iota
	Customer
	Restaurant
	Courier
	Support
	Operator
)

var roleNames = []string{"system", "customer", "restaurant", "courier", "support", "operator"}

func (r Role) String() string { return roleNames[r] }

// ParseRole reads a role that a token may claim.
func ParseRole(name string) (Role, bool) {
	i := slices.Index(roleNames, name)
	return Role(max(i, 0)), i > 0
}

// Actor is who did something.
type Actor struct {
	Role Role   `msg:"1,omitempty"`
	ID   string `msg:"2,omitempty"`
}

func (a Actor) String() string {
	if a.Role == System {
		return a.Role.String()
	}
	return a.Role.String() + ":" + a.ID
}

// IsStaff tells whether the actor may see every order of the city.
func (a Actor) IsStaff() bool { return a.Role == Support || a.Role == Operator }

// sees tells whether the actor may know of a child. A restaurant does not see a child until it is paid for.
func (o *Order) sees(actor Actor, seq int) bool {
	switch actor.Role {
	case Customer:
		_, isMember := o.Quote.MemberOf(actor.ID)
		return isMember
	case Restaurant:
		return actor.ID == o.Part(seq).RestaurantID && o.Child(seq).Paid
	case Courier:
		return actor.ID == o.Child(seq).CourierID
	default:
		return true
	}
}

// Visible lists the seqs of the children that an id stands for, leaving out those that the actor may not see.
func (o *Order) Visible(actor Actor, id ChildID) []int {
	var seqs []int
	for seq := 1; seq <= len(o.Children); seq++ {
		if (id.Seq == 0 || id.Seq == seq) && o.sees(actor, seq) {
			seqs = append(seqs, seq)
		}
	}
	return seqs
}
