// Package attention works out what about a city needs a person, and what it still lacks for going live.
//
// It is the only place that judges this. The API's list, and so tiffin status, comes from a [List], and the metric
// that alerts read comes from the same. kinds.go has every kind with its advice. Each other file looks at one subject,
// needs no leader, and never scans history.
package attention

import (
	"fmt"
	"strings"

	"tiffin/httpd/api"
)

// List collects the concerns of one city.
type List struct {
	city  string
	found map[*Kind][]api.Concern
}

// NewList returns an empty list.
func NewList(city string) *List { return &List{city: city, found: map[*Kind][]api.Concern{}} }

// add lists a concern. about names the node or the consumer, and is empty for the city as a whole.
func (l *List) add(kind *Kind, about, format string, args ...any) {
	l.found[kind] = append(l.found[kind], api.Concern{
		Code:    kind.Code,
		About:   about,
		Detail:  fmt.Sprintf(format, args...),
		Advice:  strings.ReplaceAll(kind.advice, "CITY", l.city),
		Runbook: kind.Runbook,
	})
}

// Concerns returns what has been found. Neither list is nil.
func (l *List) Concerns() api.Concerns {
	all := api.Concerns{NeedsAttention: []api.Concern{}, BeforeGoingLive: []api.Concern{}}
	for _, kind := range Kinds {
		if kind.isForLaunch {
			all.BeforeGoingLive = append(all.BeforeGoingLive, l.found[kind]...)
		} else {
			all.NeedsAttention = append(all.NeedsAttention, l.found[kind]...)
		}
	}
	return all
}

// Key is what tells one series of the metric from another.
type Key struct{ Code, About string }

// Counts returns the concerns as the metric shows them. Every kind has a series, which is 0 while there is none of it.
func (l *List) Counts() map[Key]int {
	counts := map[Key]int{}
	for _, kind := range Kinds {
		counts[Key{Code: kind.Code}] = 0
		for _, concern := range l.found[kind] {
			counts[Key{Code: kind.Code, About: concern.About}]++
		}
	}
	return counts
}
