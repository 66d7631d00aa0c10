package main

import (
	"strings"
	"testing"
)

func TestTheKeyForTokensIsRotatedAgainAndAgainWithNoFailedRequest(t *testing.T) {
	t.Parallel()
	s := newSite(t, freeHost(t))
	s.start("blr-1")
	openShop(t, s.tiffin)
	id := s.paidOrder()
	load := s.startTraffic()
	newToken := func() string {
		return strings.TrimSpace(s.run("token", "--config", s.path("router/router.toml"), "--role", "support", "--sub", "sam"))
	}
	reloadAll := func() {
		s.reload("router")
		s.reload("blr-1")
	}
	rotate := []string{"keys", "rotate", "--dir", s.dir}

	tokens := []string{newToken()}
	for range 3 {
		s.exits(0, "next", rotate...)
		s.reload("router")
		s.exits(1, "blr-1 does not accept", rotate...)
		s.exits(1, "blr-1 does not accept", "keys", "--dir", s.dir)
		s.reload("blr-1")
		s.exits(0, "old, since", rotate...)
		tokens = append(tokens, newToken())
		s.run("order", id, "--token", newToken())
		reloadAll()
		load.awaitMore()
	}
	s.exits(0, "No key is old enough", "keys", "drop", "--dir", s.dir, "--unused-for", "1h")
	reloadAll()
	for _, token := range tokens {
		s.run("order", id, "--token", token)
	}
	load.stop()

	s.run("keys", "drop", "--dir", s.dir, "--unused-for", "0s")
	s.exits(1, "blr-1 still accepts", "keys", "--dir", s.dir)
	reloadAll()
	for _, token := range tokens[:3] {
		s.exits(1, "For a new token", "order", id, "--token", token)
	}
	s.run("order", id, "--token", tokens[3])

	s.exits(2, "add --yes", "keys", "revoke", "--dir", s.dir)
	s.run("keys", "revoke", "--dir", s.dir, "--yes")
	s.exits(1, "the router at", "keys", "--dir", s.dir)
	reloadAll()
	s.exits(0, "Every node and router accepts", "keys", "--dir", s.dir)
	s.exits(1, "For a new token", "order", id, "--token", tokens[3])
	s.run("order", id, "--token", newToken())
}
