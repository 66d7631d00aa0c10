package check

import "fmt"

func (c *checker) replicas(*Result) string {
	return fmt.Sprintf("%d replicas", len(c.Audit.Replicas))
}

func (c *checker) faults(r *Result) string {
	if c.Attached {
		return "none: they are the tester's own"
	}
	r.require(len(c.Log.Faults) > 0 || c.Loss != nil, "no fault was injected")
	for _, fault := range c.Log.Faults {
		r.require(fault.Failure == "", "%s at %s: %s", fault.Name, at(fault.Start), fault.Failure)
	}
	for _, mishap := range c.Log.Mishaps {
		r.Fail("%s", mishap)
	}
	return fmt.Sprintf("%d faults", len(c.Log.Faults))
}

// work fails a run in which too little was done, because a cell that is down passes every other check.
func (c *checker) work(r *Result) string {
	const (
		enoughForARatio = 20
		enoughForAGroup = 200
	)
	placed := len(c.Final.Orders)
	delivered := 0
	for _, o := range c.Final.Orders {
		if o.Status == "DELIVERED" {
			delivered++
		}
	}
	r.require(placed > 0 && placed*2 >= c.Final.Customers,
		"%d customers of %d placed an order, and at least half must", placed, c.Final.Customers)
	r.require(placed < enoughForARatio || delivered*10 >= placed,
		"%d orders of %d were delivered, and at least a tenth must be", delivered, placed)
	groups, declined := c.Final.GroupOrders()
	r.require(placed < enoughForAGroup || groups > 0, "none of %d orders was a group's", placed)
	return fmt.Sprintf("%d orders, %d delivered; %d of groups, %d of those declined",
		placed, delivered, groups, declined)
}
