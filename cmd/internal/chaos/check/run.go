package check

import (
	"fmt"

	"tiffin/cmd/internal/verify"
)

func (c *checker) replicas(r *Result) string {
	c.audited(r, verify.Replicas)
	return fmt.Sprintf("%d replicas", len(c.Audit.Replicas))
}

func (c *checker) faults(r *Result) string {
	if c.Attached {
		return "none: they are the tester's own"
	}
	r.require(len(c.Log.Faults) > 0, "no fault was injected")
	for _, fault := range c.Log.Faults {
		r.require(fault.Failure == "", "%s at %s: %s", fault.Name, at(fault.Start), fault.Failure)
	}
	for _, mishap := range c.Log.Mishaps {
		r.Fail("%s", mishap)
	}
	return fmt.Sprintf("%d faults", len(c.Log.Faults))
}

// work asks for a tenth of the orders that were due, of which a tenth arrived. A cell that is down passes every other check.
func (c *checker) work(r *Result) string {
	delivered, least := 0, max(int(c.Seconds)*c.Rate/10, 1)
	for _, o := range c.Final.Orders {
		if o.Status == "DELIVERED" {
			delivered++
		}
	}
	r.require(len(c.Final.Orders) >= least, "%d orders were placed, and at least %d must be", len(c.Final.Orders), least)
	r.require(delivered*10 >= len(c.Final.Orders), "%d orders of %d were delivered, and at least a tenth must be", delivered, len(c.Final.Orders))
	return fmt.Sprintf("%d orders, %d delivered", len(c.Final.Orders), delivered)
}
