package main

import (
	"cmp"
	"context"
	"strings"

	"tiffin/cmd/internal/deploy"
	"tiffin/cmd/internal/members"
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

// Run needs no leader.
func (c *listMembersCommand) Run() error { return c.listMembers() }

type addMemberCommand struct {
	ID   string      `arg:"" help:"The id in the node's file."`
	Host deploy.Host `arg:"" help:"Its HOST or HOST:PORT, as given to \"tiffin init\"."`
	Raft string      `placeholder:"HOST:PORT" help:"Its Raft address, if that is not the next port."`
	inCity
}

// Run may be repeated.
func (c *addMemberCommand) Run(ctx context.Context) error {
	cell, err := members.Cell(c.caller, c.City)
	if err != nil {
		return err
	}
	scheme, _, _ := strings.Cut(cell.Members[0].URL, ":")
	member := c.Host.Member(c.ID, scheme)
	var bar steps
	err = members.Add(ctx, c.caller, c.City, c.ID, api.NodeBody{Raft: cmp.Or(c.Raft, member.Raft), URL: member.URL}, bar.show)
	if bar.finish(); err != nil {
		return err
	}
	return c.listMembers()
}

type removeMemberCommand struct {
	ID string `arg:"" help:"The node's id."`
	inCity
}

// Run has a leader hand over first.
func (c *removeMemberCommand) Run() error {
	if err := members.Remove(c.caller, c.City, c.ID); err != nil {
		return err
	}
	return c.listMembers()
}

type transferLeaderCommand struct {
	ID string `arg:"" optional:"" help:"Who is to lead; by default, the follower that is least behind."`
	inCity
}

// Run returns once that node leads.
func (c *transferLeaderCommand) Run() error {
	if err := members.TransferLeader(c.caller, c.City, c.ID); err != nil {
		return err
	}
	return c.listMembers()
}
