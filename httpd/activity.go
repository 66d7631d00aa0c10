package httpd

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"tiffin/httpd/api"
	"tiffin/httpd/view"
	"tiffin/raftfsm/activity"
	"tiffin/raftfsm/logtime"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const (
	// activityPerRead keeps each hold on the state's read lock short.
	activityPerRead = 100
	// activityReadsPerPage bounds the work of a request whose filter matches little.
	activityReadsPerPage = 200
)

func init() { handle(api.ListActivity, listActivity) }

// activitySearch collects one page of the trail.
type activitySearch struct {
	actor, action, subject string
	from, to               logtime.Time
	limit                  int

	next    uint64 // the number of the entry with which to go on, or 0 for the newest
	isDone  bool
	entries []api.ActivityEntry
}

func listActivity(c *call, _ api.None) (api.Activity, error) {
	cursor, cursorErr := c.numberCursor()
	limit, limitErr := c.limit()
	from, fromErr := c.queryTime("from", 0)
	to, toErr := c.queryTime("to", math.MaxInt64)
	actorErr, actionErr := checkActorFilter(c.query("actor")), checkActionFilter(c.query("action"))
	if err := cmp.Or(cursorErr, limitErr, fromErr, toErr, actorErr, actionErr); err != nil {
		return api.Activity{}, err
	}
	if err := c.catchUp(); err != nil {
		return api.Activity{}, err
	}
	search := activitySearch{
		actor:   c.query("actor"),
		action:  c.query("action"),
		subject: c.query("subject"),
		from:    from,
		to:      to,
		limit:   limit,
		next:    cursor,
	}
	for reads := 0; reads < activityReadsPerPage && !search.isDone; reads++ {
		c.view(search.readSome)
	}
	return api.Activity{Entries: search.entries, NextCursor: formatNumberCursor(search.next)}, nil
}

// checkActorFilter refuses a filter that could match nobody, since an empty answer would say that the person did nothing.
func checkActorFilter(actor string) error {
	role, _, _ := strings.Cut(actor, ":")
	if _, isRole := order.ParseRole(role); isRole || actor == "" || actor == order.System.String() {
		return nil
	}
	return refusal.New(refusal.InvalidRequest, "actor: must be a role such as support, or a role and an id such as operator:olu")
}

func checkActionFilter(filter string) error {
	if slices.ContainsFunc(activity.Actions, func(action string) bool { return isOrStartsWith(action, filter, ".") }) {
		return nil
	}
	return refusal.New(refusal.InvalidRequest,
		"action: must be one of these, or the part of one before its dot: %s", strings.Join(activity.Actions, ", "))
}

func (s *activitySearch) readSome(v view.Viewer) {
	found := v.State.Activity(s.next, activityPerRead+1)
	for i, entry := range found {
		s.next = entry.Number
		switch {
		case i == activityPerRead:
			return
		case entry.At < s.from: // and so are all the rest
			s.next, s.isDone = 0, true
			return
		case !s.wants(entry.Entry):
		case len(s.entries) == s.limit:
			s.isDone = true
			return
		default:
			s.entries = append(s.entries, v.ActivityEntry(entry.Entry))
		}
	}
	s.next, s.isDone = 0, true
}

func (s *activitySearch) wants(entry *activity.Entry) bool {
	return entry.At < s.to &&
		isOrStartsWith(entry.Actor.String(), s.actor, ":") &&
		isOrStartsWith(entry.Action, s.action, ".") &&
		isOrStartsWith(entry.Subject, s.subject, "/")
}

// isOrStartsWith tells whether a filter is empty, is the whole text, or is the part of it before a separator.
func isOrStartsWith(text, filter, separator string) bool {
	return filter == "" || text == filter || strings.HasPrefix(text, filter+separator)
}
