package command

import (
	"tiffin/raftfsm/activity"
	"tiffin/raftfsm/logtime"
)

// The trail says who changed what outside orders. This file alone writes to it. A command that belongs there has the
// method describe, in one of the files named activity_*.go. Any other must be listed in activity_test.go, with the reason.
//
// What is recorded is part of what an apply writes, so a change to it needs a new version of the cell.

// recorded is a command that leaves an entry in the trail.
type recorded interface {
	// describe is called once the command has been accepted and staged. It returns nil if there is nothing to record.
	describe(*txn) *description
}

// description says how to record a command.
type description struct {
	action, subject string
	// read returns the subject's values. It is called before the command's writes take effect, and again afterwards.
	// A command that leaves them as they were, and has no details, is not recorded.
	read func() activity.Values
	// details are added to the values afterwards.
	details []activity.Field
	// restaurantID is set if a restaurant's own systems may do this all day. Only the latest such entries are kept.
	restaurantID string
	// isBatch is set for one of many commands that do one job. Their details are counts, which add up in one entry.
	isBatch bool
}

// batchGap is the longest pause between two batches of one job.
const batchGap = 600 * logtime.Second

// runAndRecord applies a command, and adds its entry to the trail if it has one.
func (t *txn) runAndRecord(c Command) Result {
	toRecord, isRecorded := c.(recorded)
	if !isRecorded {
		return t.run(c.apply)
	}
	var described *description
	var before activity.Values
	result := t.run(func(t *txn) error {
		if err := c.apply(t); err != nil {
			return err
		}
		described = toRecord.describe(t)
		before = described.values()
		return nil
	})
	if described != nil && result.Err == nil {
		t.record(described, before)
	}
	return result
}

func (d *description) values() activity.Values {
	if d == nil || d.read == nil {
		return activity.Values{}
	}
	return d.read()
}

func (t *txn) record(d *description, before activity.Values) {
	entry := &activity.Entry{At: t.Now(), Actor: t.Actor, Action: d.action, Subject: d.subject, Before: before, After: d.values()}
	entry.After.Fields = append(entry.After.Fields, d.details...)
	if entry.Before.Equal(&entry.After) {
		return
	}
	if latest := t.LatestActivity(); d.isBatch && continues(entry, latest.Entry, batchGap) {
		for i := range min(len(entry.After.Fields), len(latest.After.Fields)) {
			entry.After.Fields[i].Number += latest.After.Fields[i].Number
		}
		t.ReplaceActivityImmediately(latest.Number, entry)
		return
	}
	var series string
	if d.restaurantID != "" {
		// The role is part of the series, so that a restaurant cannot push out what staff have done to it.
		series = d.restaurantID + "\x00" + d.action + "\x00" + t.Actor.Role.String()
	}
	t.AddActivityImmediately(entry, series)
}

// continues tells whether an entry has the same actor do the same to the same subject, soon after an earlier one.
func continues(entry, earlier *activity.Entry, within logtime.Time) bool {
	isAlike := entry.Actor == earlier.Actor && entry.Action == earlier.Action && entry.Subject == earlier.Subject
	return isAlike && entry.At-earlier.At <= within
}
