// Command tiffin is the order backend of a food and grocery delivery business.
package main

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/valyala/fasthttp"

	"tiffin/cmd/internal/lab/bench"
	"tiffin/cmd/internal/lab/chaos/nemesis"
	"tiffin/cmd/internal/ops/client"
	"tiffin/raftfsm/refusal"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitUnavailable = 3
)

var errNoLeader = errors.New("no leader")

type commands struct {
	Demo    demoCommand    `cmd:"" group:"Running" help:"Run cities, a router and the payment sandbox on this machine."`
	Init    initCommand    `cmd:"" group:"Running" help:"Write the configs, keys and certificates for a city's hosts and the routers."`
	Cell    cellCommand    `cmd:"" group:"Running" help:"Run one node of a city's cell."`
	Router  routerCommand  `cmd:"" group:"Running" help:"Run a router, which sends each request to its city."`
	Sandbox sandboxCommand `cmd:"" group:"Running" help:"Run the payment sandbox, a local stand-in for Stripe."`
	Token   tokenCommand   `cmd:"" group:"Running" help:"Mint a bearer token."`
	Keys    keysCommand    `cmd:"" group:"Running" help:"List and replace the keys that sign tokens."`
	Version versionCommand `cmd:"" group:"Running" help:"Show this build's version and storage format."`

	Status         statusCommand         `cmd:"" group:"Cells" help:"Show each city's leader, lag, disk, backlog and tolerance of failures."`
	Members        membersCommand        `cmd:"" group:"Cells" help:"List, add and remove a cell's nodes."`
	TransferLeader transferLeaderCommand `cmd:"" group:"Cells" help:"Make another node the leader."`
	Backup         backupCommand         `cmd:"" group:"Cells" help:"Save a running city to a file."`
	Restore        restoreCommand        `cmd:"" group:"Cells" help:"Fill an empty node from a backup, or rehearse that."`
	Recover        recoverCommand        `cmd:"" group:"Cells" help:"Make a stopped node a one-node cell, after its peers are lost for good."`
	Compact        compactCommand        `cmd:"" group:"Cells" help:"Shrink a stopped node's files."`

	Import    importCommand    `cmd:"" group:"Orders and money" help:"Load restaurants or a menu from a file."`
	Order     orderCommand     `cmd:"" group:"Orders and money" help:"Show an order's timeline and money, and what it is waiting for."`
	Sales     salesCommand     `cmd:"" group:"Orders and money" help:"Show a city's sales by day, and what the platform kept."`
	Balances  balancesCommand  `cmd:"" group:"Orders and money" help:"List what every restaurant and courier is owed."`
	Payouts   payoutsCommand   `cmd:"" group:"Orders and money" help:"Pay every positive balance in a run, and write the file for the bank."`
	Reconcile reconcileCommand `cmd:"" group:"Orders and money" help:"Compare a city's books with the payment provider's."`
	Archive   archiveCommand   `cmd:"" group:"Orders and money" help:"Move old orders out of a city, into a file."`
	Erase     eraseCommand     `cmd:"" group:"Orders and money" help:"Remove a customer's addresses, notes and cards, and keep the books."`
	Export    exportCommand    `cmd:"" group:"Orders and money" help:"Write all that is held about one customer, as JSON."`

	Activity activityCommand `cmd:"" group:"Checking" help:"Show who changed a rule, a menu, a payout or anything else outside orders."`
	Verify   verifyCommand   `cmd:"" group:"Checking" help:"Check a running city, a stopped node's data, a backup or an archive."`
	Chaos    chaosCommand    `cmd:"" group:"Checking" help:"Break a cell while it takes orders, and check that its guarantees hold."`
	Bench    benchCommand    `cmd:"" group:"Checking" help:"Measure a cell's speed, memory and disk."`
	Replay   replayCommand   `cmd:"" group:"Checking" help:"Play a recorded day of deliveries through a cell, on a virtual clock."`
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal then ends the process at once.
	context.AfterFunc(ctx, stop)

	parser := kong.Must(&commands{},
		kong.Name("tiffin"),
		kong.Description("The order backend of a food and grocery delivery business."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"faults": strings.Join(nemesis.Names(), ", "), "workloads": strings.Join(bench.Names(), ", ")},
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(slog.New(slog.NewTextHandler(os.Stderr, nil))),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = append(args[1:], "--help")
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "tiffin: %v\nRun \"tiffin --help\" for the commands and their flags.\n", err)
		return exitUsage
	}
	if err := command.Run(); err != nil {
		fmt.Fprintf(os.Stderr, "tiffin: %v\n%s", err, hintFor(err))
		return exitCodeOf(err)
	}
	return 0
}

// exitCodeOf chooses the exit code for an error. exitUnavailable tells a script to try again later.
func exitCodeOf(err error) int {
	_, unanswered := errors.AsType[*client.NoReply](err)
	code := client.CodeOf(err)
	if unanswered || code == refusal.Unavailable || code == refusal.OutcomeUnknown || errors.Is(err, errNoLeader) {
		return exitUnavailable
	}
	return exitFailure
}

func hintFor(err error) string {
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	switch {
	case untrusted:
		return "Name the router's authority with --ca or TIFFIN_CA.\n"
	case errors.Is(err, fasthttp.ErrConnectionClosed):
		return "Is that a router's address, and should it start with https://?\n"
	case client.CodeOf(err) == refusal.Unauthenticated:
		return "For a new token, read operator.env again, or run \"tiffin token\".\n"
	default:
		return ""
	}
}
