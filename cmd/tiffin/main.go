// Command tiffin is the order backend of a food and grocery delivery business.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"tiffin/cmd/internal/chaos/nemesis"
)

const exitFailure, exitUsage = 1, 2

type commands struct {
	Demo      demoCommand      `cmd:"" help:"Run cities, a router and the payment sandbox on this machine."`
	Cell      cellCommand      `cmd:"" help:"Run one node of a city's cell."`
	Router    routerCommand    `cmd:"" help:"Run a router, which sends each request to its city."`
	Sandbox   sandboxCommand   `cmd:"" help:"Run the payment sandbox, a local stand-in for Stripe."`
	Token     tokenCommand     `cmd:"" help:"Mint a bearer token."`
	Import    importCommand    `cmd:"" help:"Load restaurants or a menu from a file."`
	Order     orderCommand     `cmd:"" help:"Show an order's timeline and money, and what it is waiting for."`
	Reconcile reconcileCommand `cmd:"" help:"Compare a city's books with the payment provider's."`
	Verify    verifyCommand    `cmd:"" help:"Check the invariants of a running city, or of a stopped node's data."`
	Chaos     chaosCommand     `cmd:"" help:"Break a cell while it takes orders, and check that it kept its promises."`
	Replay    replayCommand    `cmd:"" help:"Play a recorded day of deliveries through a cell, on a virtual clock."`
	Version   versionCommand   `cmd:"" help:"Show this build's version and storage format."`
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
		kong.Vars{"faults": strings.Join(nemesis.Names(), ", ")},
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(slog.New(slog.NewTextHandler(os.Stderr, nil))),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "tiffin: %v\nRun \"tiffin --help\" for the commands and their flags.\n", err)
		return exitUsage
	}
	if err := command.Run(); err != nil {
		fmt.Fprintf(os.Stderr, "tiffin: %v\n", err)
		return exitFailure
	}
	return 0
}
