package main

import (
	"cmp"
	"context"
	"strings"

	"tiffin/cmd/internal/ops/deploy"
	"tiffin/cmd/internal/ops/members"
	"tiffin/httpd/api"
)

type membersCommand struct {
	List   listMembersCommand  `cmd:"" default:"withargs" help:"List a cell's nodes."`
	Add    addMemberCommand    `cmd:"" help:"Add a node that is running and empty, and wait until it has caught up and votes."`
	Remove removeMemberCommand `cmd:"" help:"Take a node out of its cell."`
}

func (c *inCity) listMembers() error {
	cell, err := members.Cell(c.caller, c.City)
	if err != nil {
		return err
	}
	return printReport((*members.List)(&cell), c.JSON)
}

type listMembersCommand struct{ inCity }

// Run lists the members, even if the cell has no leader.
func (c *listMembersCommand) Run() error { return c.listMembers() }

type addMemberCommand struct {
	ID   string      `arg:"" help:"The id in the node's file."`
	Host deploy.Host `arg:"" help:"The node's HOST or HOST:PORT, as given to \"tiffin init\"."`
	Raft string      `placeholder:"HOST:PORT" help:"The node's Raft address. By default, the port after its API's."`
	inCity
}

// Run adds the node and waits until it votes. It is safe to repeat.
func (c *addMemberCommand) Run(ctx context.Context) error {
	cell, err := members.Cell(c.caller, c.City)
	if err != nil {
		return err
	}
	scheme, _, _ := strings.Cut(cell.Members[0].URL, ":")
	member := c.Host.Member(c.ID, scheme)
	var bar stepBars
	err = members.Add(ctx, c.caller, c.City, c.ID, api.NodeBody{Raft: cmp.Or(c.Raft, member.Raft), URL: member.URL}, bar.show)
	bar.finish()
	if err != nil {
		return err
	}
	return c.listMembers()
}

type removeMemberCommand struct {
	ID string `arg:"" help:"The node's id."`
	inCity
}

// Run removes the node. If that is the leader, it hands over first.
func (c *removeMemberCommand) Run() error {
	if err := members.Remove(c.caller, c.City, c.ID); err != nil {
		return err
	}
	return c.listMembers()
}

type transferLeaderCommand struct {
	ID string `arg:"" optional:"" help:"The id of the node that is to lead. By default, the follower that is least behind."`
	inCity
}

// Run returns once that node leads.
func (c *transferLeaderCommand) Run() error {
	if err := members.TransferLeader(c.caller, c.City, c.ID); err != nil {
		return err
	}
	return c.listMembers()
}
