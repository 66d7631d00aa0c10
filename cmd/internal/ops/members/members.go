package members

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"tiffin/cmd/internal/ops/client"
	"tiffin/httpd/api"
)

const pollInterval = 200 * time.Millisecond

// List is a cell's members.
type List api.Cell

// Print writes a line for each member.
func (l *List) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "member\turl\traft\trole\tlag\tstate file\tdisk free\trelease")
	for i := range l.Members {
		if n := &l.Members[i]; n.Failure != "" {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t-\t-\t-\t-\n", n.ID, n.URL, n.Raft, n.Role)
		} else {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%s\t%s\t%s\n",
				n.ID, n.URL, n.Raft, n.Role, n.LagEntries, humanize.IBytes(uint64(n.StateBytes)), diskOf(n), n.Release)
		}
	}
	if l.Leader == "" {
		fmt.Fprintf(table, "\n%s has no leader, so this may be stale.\n", l.City)
	} else {
		fmt.Fprintf(table, "\n%s can lose %d more of them.\n", l.City, max(l.FailuresTolerable, 0))
	}
	return table.Flush()
}

func find(cell *api.Cell, id string) *api.Node {
	if i := slices.IndexFunc(cell.Members, func(n api.Node) bool { return n.ID == id }); i >= 0 {
		return &cell.Members[i]
	}
	return nil
}

// Add adds a node, and returns once it has caught up and has its vote.
// If ctx ends first, the cell still gives the node its vote when it is ready.
func Add(
	ctx context.Context, operator *client.Caller, city, id string, at api.NodeBody, progress func(step string, done, total int64),
) error {
	if err := operator.Do(http.MethodPut, client.CityPath(city, "members/"+url.PathEscape(id)), "", at, nil); err != nil {
		return err
	}
	for {
		cell, err := Cell(operator, city)
		if err != nil {
			return err
		}
		switch node := find(&cell, id); {
		case node == nil:
		case node.Failure != "":
			return fmt.Errorf("%s has been added, but is down (%s); start it, or remove it", id, node.Failure)
		case node.Role != "joining":
			return nil
		default:
			progress("Catching up", int64(node.AppliedIndex), int64(node.AppliedIndex+node.LagEntries))
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return fmt.Errorf("%s has been added, and will get its vote once it has caught up: %w", id, ctx.Err())
		}
	}
}

// Remove takes a node out of its cell. It refuses an unknown id, which the cell would treat as already removed.
func Remove(operator *client.Caller, city, id string) error {
	if cell, err := Cell(operator, city); err != nil {
		return err
	} else if find(&cell, id) == nil {
		return fmt.Errorf("%s has no member %q", city, id)
	}
	return operator.Do(http.MethodDelete, client.CityPath(city, "members/"+url.PathEscape(id)), "", nil, nil)
}

// TransferLeader makes a member the leader. If id is empty, it picks the follower that is least behind.
func TransferLeader(operator *client.Caller, city, id string) error {
	if id == "" {
		cell, err := Cell(operator, city)
		if err != nil {
			return err
		}
		followers := slices.DeleteFunc(cell.Members, func(n api.Node) bool { return n.Role != "follower" })
		if len(followers) == 0 {
			return errors.New("there is no follower that could lead")
		}
		id = slices.MinFunc(followers, func(a, b api.Node) int { return cmp.Compare(a.LagEntries, b.LagEntries) }).ID
	}
	return operator.Do(http.MethodPut, client.CityPath(city, "leader"), "", api.LeaderBody{Member: id}, nil)
}
