package view

import (
	"bytes"
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tiffin/httpd/api"
	"tiffin/raftfsm/activity"
	"tiffin/raftfsm/state"
)

// ActivityEntry shows an entry of the trail, with only the values that differ.
func (v Viewer) ActivityEntry(entry *activity.Entry) api.ActivityEntry {
	before, after := v.activityValues(&entry.Before), v.activityValues(&entry.After)
	for name, earlier := range before {
		if bytes.Equal(earlier, after[name]) {
			delete(before, name)
			delete(after, name)
		}
	}
	return api.ActivityEntry{
		At:      entry.At,
		Actor:   entry.Actor.String(),
		Action:  entry.Action,
		Subject: entry.Subject,
		Before:  withItems(before, entry.Before.Items),
		After:   withItems(after, entry.After.Items),
	}
}

// activityValues shows values under the names that they have elsewhere in the API.
func (v Viewer) activityValues(values *activity.Values) map[string]jsontext.Value {
	fields := map[string]any{}
	for i := range values.Fields {
		if value := values.Fields[i].Value(); value != nil {
			fields[values.Fields[i].Name] = value
		}
	}
	var record any
	switch {
	case values.RulesVersion != 0:
		record = v.State.RulesAt(values.RulesVersion)
	case values.Profile != nil:
		fields["name"] = values.Profile.Name
		fields["kind"] = values.Profile.Kind
		if values.Profile.ImageURL != "" {
			fields["imageUrl"] = values.Profile.ImageURL
		}
		record = Premises(values.Profile)
	case values.Coupon != nil:
		record = Coupon(&state.Coupon{Terms: *values.Coupon}).CouponBody
	case values.PayoutRunID != 0:
		run := v.State.PayoutRun(values.PayoutRunID)
		fields["total"] = run.Total
		fields["count"] = run.Payouts
	}
	shown := map[string]jsontext.Value{}
	maps.Copy(shown, membersOf(record))
	maps.Copy(shown, membersOf(fields))
	return shown
}

// membersOf splits what is encoded as a JSON object into its members. It returns none for nil.
func membersOf(object any) (members map[string]jsontext.Value) {
	// Neither step can fail for the API's own types. Bytes that are not UTF-8 are replaced.
	encoded, _ := json.Marshal(object, jsontext.AllowInvalidUTF8(true))
	_ = json.Unmarshal(encoded, &members)
	return members
}

// withItems adds a menu's changed items. They are shown even if they look alike, since something else about them has changed.
func withItems(values map[string]jsontext.Value, items []activity.Item) map[string]any {
	shown := make(map[string]any, len(values))
	for name, value := range values {
		shown[name] = value
	}
	if len(items) > 0 {
		shown["items"] = items
	}
	return shown
}
