package peer

import (
	"slices"
	"strings"

	"github.com/hashicorp/raft"

	"tiffin/configs"
)

// Raft's log decides who belongs to a cell. A node's config file only names the founders, and says
// where members are, so that a host can move.

// RaftAddress is a member's address as Raft keeps it. It includes the API's URL, so that both change in one step.
func RaftAddress(member configs.Member) raft.ServerAddress {
	return raft.ServerAddress(strings.TrimSpace(member.Raft + " " + member.URL))
}

// Configuration is Raft's configuration of a cell in which all these members vote.
func Configuration(members []configs.Member) (configuration raft.Configuration) {
	for _, member := range members {
		server := raft.Server{ID: raft.ServerID(member.ID), Address: RaftAddress(member)}
		configuration.Servers = append(configuration.Servers, server)
	}
	return configuration
}

// MembersOf returns the members of a configuration from the log, at the addresses that the config file lists.
// While the log has no configuration, it returns the listed members.
func MembersOf(logged raft.Configuration, listed []configs.Member) (members []Member) {
	if len(logged.Servers) == 0 {
		logged = Configuration(listed)
	}
	for _, server := range logged.Servers {
		member := Member{Member: configs.Member{ID: string(server.ID)}, Voter: server.Suffrage == raft.Voter}
		member.Raft, member.URL, _ = strings.Cut(string(server.Address), " ")
		if i := slices.IndexFunc(listed, func(m configs.Member) bool { return m.ID == member.ID }); i >= 0 {
			member.Member = listed[i]
		}
		members = append(members, member)
	}
	return members
}

// Listed returns the members that a config file lists, all as voters.
func Listed(listed []configs.Member) []Member { return MembersOf(raft.Configuration{}, listed) }

// VoterIDs returns the ids of those members that have a vote.
func VoterIDs(members []Member) (ids []string) {
	for _, member := range members {
		if member.Voter {
			ids = append(ids, member.ID)
		}
	}
	return ids
}

// Find returns the first member with an id.
func Find(members []Member, id string) (Member, bool) {
	if i := slices.IndexFunc(members, func(m Member) bool { return m.ID == id }); i >= 0 {
		return members[i], true
	}
	return Member{}, false
}
