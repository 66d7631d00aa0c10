package httpd

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"tiffin/httpd/api"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
	"tiffin/raftfsm/state"
)

func init() {
	handle(api.Erase, erase)
	handle(api.GetErasureProgress, getErasureProgress)
}

func erase(c *call, body api.ErasureBody) (done api.Erased, err error) {
	if body.RestaurantID != "" || body.CourierID != "" {
		done, err = eraseBankAccounts(c, body)
	} else {
		done, err = eraseCustomer(c, body)
	}
	if err == nil && done.NextCursor == nil {
		done.ErasureProgress = c.erasureProgress(c.lastErasure(), api.ErasureWait)
	}
	return done, err
}

func eraseCustomer(c *call, body api.ErasureBody) (api.Erased, error) {
	from, err := strconv.ParseUint(cmp.Or(body.Cursor, "0"), 10, 64)
	if err != nil {
		return api.Erased{}, errBadCursor
	}
	if from == 0 && !body.EvenIfUnknown && body.CustomerID != "" {
		if err := c.catchUp(); err != nil {
			return api.Erased{}, err
		}
		if err := c.checkCustomerIsKnown("customerId", order.Actor{Role: order.Customer, ID: body.CustomerID}); err != nil {
			return api.Erased{}, err
		}
	}
	outcome, err := c.submit(&command.Erase{CustomerID: body.CustomerID, From: order.ID(from)})
	if err != nil {
		return api.Erased{}, err
	}
	batch := outcome.Batch
	return api.Erased{Erased: batch.Done, Unsettled: batch.Left, NextCursor: formatNumberCursor(uint64(batch.Next))}, nil
}

func getErasureProgress(c *call, _ api.None) (api.ErasureProgress, error) {
	if err := c.node.CatchUp(context.Background()); err != nil {
		return api.ErasureProgress{}, err
	}
	last := c.lastErasure()
	asked := c.query("erasure")
	if asked == "" {
		return c.erasureProgress(last, 0), nil
	}
	number, err := strconv.ParseUint(asked, 10, 64)
	if err != nil || number == 0 || number > last {
		return api.ErasureProgress{}, refusal.New(refusal.InvalidRequest, "erasure: the city has had %d, and none is numbered %.40q", last, asked)
	}
	return c.erasureProgress(number, 0), nil
}

func (c *call) lastErasure() (number uint64) {
	c.node.View(func(s *state.View) { number = s.LastErasure() })
	return number
}

func (c *call) erasureProgress(number uint64, patience time.Duration) api.ErasureProgress {
	progress := api.ErasureProgress{Erasure: number}
	if store := c.config.Backup; store.IsSet() {
		// A state is pruned once the next one is older than the retention.
		progress.BackupSeconds = int64(time.Duration(store.Retention+store.FullEvery) / time.Second)
	}
	isVersion1 := c.node.Status().CellVersion == state.Version1
	for _, member := range c.node.AwaitErasure(number, patience) {
		report := member.Report.Erasures
		node := api.UnfinishedNode{Node: member.ID, Stuck: true}
		switch {
		case isVersion1:
			node.Reason = "its files keep what was erased; erase again once every node of the city has been upgraded"
		case member.Failure != "":
			node.Reason = "it does not answer"
		case report.Finished < number:
			node.Reason = cmp.Or(report.WaitingFor, "it has yet to reach the erasure in the log")
			node.Stuck = report.IsFailing
		default:
			continue
		}
		progress.Unfinished = append(progress.Unfinished, node)
	}
	progress.Finished = len(progress.Unfinished) == 0
	return progress
}
