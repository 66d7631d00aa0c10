package command

import "tiffin/raftfsm/activity"

func (c *PutCourier) describe(t *txn) *description {
	return &description{action: "courier.put", subject: c.ID, read: func() activity.Values {
		courier := t.StoredCourier(c.ID)
		if courier == nil {
			return activity.Values{}
		}
		values := activity.Of(activity.Text("name", courier.Name), activity.Number("capacity", courier.Capacity))
		return withRetirement(values, courier.Access.Retired)
	}}
}

func (c *SetAccess) describe(t *txn) *description {
	if c.Revoke {
		return &description{action: c.Party.Role.String() + ".revoke_tokens", subject: c.Party.ID, read: func() activity.Values {
			return activity.Of(activity.Time("tokensRevokedAt", t.Access(c.Party).RevokedAt))
		}}
	}
	return &description{action: c.Party.Role.String() + ".suspension", subject: c.Party.ID, read: func() activity.Values {
		return activity.Of(activity.Bool("suspended", t.Access(c.Party).Suspended))
	}}
}

func (c *SuspendCustomer) describe(t *txn) *description {
	return &description{action: "customer.suspension", subject: c.CustomerID, read: func() activity.Values {
		return activity.Of(activity.Bool("suspended", t.IsCustomerSuspended(c.CustomerID)))
	}}
}

func (c *Erase) describe(t *txn) *description {
	details := []activity.Field{activity.Number("orders", t.outcome.Batch.Done)}
	return &description{action: "customer.erase", subject: c.CustomerID, details: details, isBatch: true}
}
