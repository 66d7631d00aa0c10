package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"

	"tiffin/cell/repair"
	"tiffin/configs"
)

// stopped holds the flags of a command that works on a stopped node's files.
type stopped struct {
	Config string `required:"" placeholder:"FILE" help:"The TOML file of a node that is not running."`
	JSON   bool   `help:"Report as JSON."`
}

func (s *stopped) printNewCell(config configs.Node, revived *repair.NewCell) error {
	kept := ""
	if revived.OldFiles != "" {
		kept = "\nIts old files are in " + revived.OldFiles + "."
	}
	return printOutcome(revived, s.JSON, `%s is now a cell of one, with %d orders (%d of them live) as of %s.%s

  1. Empty the data_dir of every other node of %s, so that the old cell cannot come back.
  2. Start all the nodes. This one adds the others by itself.
  3. Run: tiffin reconcile --config %s --adopt
     Until then the city takes no orders and moves no money.`,
		config.ID, revived.Orders, revived.LiveOrders, revived.StateOf, kept, config.City.ID, s.Config)
}

func printNotes(revived *repair.NewCell) {
	for _, warning := range revived.Warnings {
		fmt.Fprintf(os.Stderr, "Note: %s.\n", warning)
	}
	if revived.ErasuresRepeated > 0 {
		fmt.Fprintf(os.Stderr, "Erasures that came later, and have been repeated: %d.\n", revived.ErasuresRepeated)
	}
}

type recoverCommand struct {
	stopped
	Yes bool `help:"Go ahead without asking."`
}

// Run recovers a cell from one survivor. It says what may be lost before it changes anything.
func (c *recoverCommand) Run() error {
	config, err := configs.LoadNode(c.Config)
	if err != nil {
		return err
	}
	var bar stepBars
	revived, err := repair.Recover(config, bar.show, func(survivor repair.Survivor) error {
		bar.finish()
		fmt.Fprintf(os.Stderr, `%s has %s up to %s (entry %d, term %d).

Recovering makes it a new cell of one. Do so only if the other nodes are gone for good.
  - Whatever they acknowledged after that is lost, orders included.
  - Its last few entries may never have been acknowledged, and will take effect.
  - Open quotes are dropped, and payments are paused until they have been reconciled.

`, config.ID, config.City.ID, survivor.StateOf, survivor.LastIndex, survivor.Term)
		if c.Yes {
			return nil
		}
		fmt.Fprintf(os.Stderr, "Type %s to go ahead: ", config.City.ID)
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		if !strings.EqualFold(strings.TrimSpace(answer), config.City.ID) {
			return fmt.Errorf("the answer was not %s, so nothing was changed; a script can agree with --yes", config.City.ID)
		}
		return nil
	})
	bar.finish()
	if err != nil {
		return err
	}
	printNotes(revived)
	return c.printNewCell(config, revived)
}

type compactCommand struct{ stopped }

// Run compacts a node's files. The disk needs room for a copy of what they hold.
func (c *compactCommand) Run() error {
	config, err := configs.LoadNode(c.Config)
	if err != nil {
		return err
	}
	var bar stepBars
	sizes, err := repair.Compact(config.DataDir, bar.show)
	bar.finish()
	if err != nil {
		return err
	}
	before := humanize.IBytes(uint64(sizes.Before))
	after := humanize.IBytes(uint64(sizes.After))
	return printOutcome(sizes, c.JSON, "%s's files went from %s to %s.", config.ID, before, after)
}
