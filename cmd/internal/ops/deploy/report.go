package deploy

import (
	"fmt"
	"io"
	"path/filepath"
	"text/tabwriter"

	"tiffin/geoindex"
)

// Report is what was written.
type Report struct {
	City               string   `json:"city"`
	Dir                string   `json:"dir"`
	Nodes              []Node   `json:"nodes"`
	Retired            []string `json:"retired"` // nodes that are no longer among the hosts
	RouterNeedsRestart bool     `json:"routerNeedsRestart"`
	NewCity            bool     `json:"newCity"`
	NewRouter          bool     `json:"newRouter"`
	NeedsStripeKey     bool     `json:"needsStripeKey"`
	NeedsWebhookSecret bool     `json:"needsWebhookSecret"`
	Backup             Backup   `json:"backup"`
	// MetricsNowNeedToken is set if a process that served its metrics without a token no longer will.
	MetricsNowNeedToken bool `json:"metricsNowNeedToken"`

	southWest, northEast geoindex.Point // the corners of the box around the boundary
	keptDataDirs         []string       // a sentence for each node to which Options.DataDir did not apply
}

// Node is one host's directory.
type Node struct {
	ID           string `json:"id"`
	Host         string `json:"host"`
	Dir          string `json:"dir"`
	New          bool   `json:"new"`
	NeedsRestart bool   `json:"needsRestart"`
}

// Backup is where the city's backups go.
type Backup struct {
	Store      string `json:"store"`
	OnOwnDisks bool   `json:"onOwnDisks"`
	KeyFile    string `json:"keyFile"`

	isDirectory bool
}

// Print says what to do next.
func (r *Report) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "copy\tto\tand there")
	for _, node := range r.Nodes {
		step := "no restart is needed"
		if node.New {
			step = "tiffin cell --config " + nodeFile
		} else if node.NeedsRestart {
			step = "restart it, one node at a time"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", node.Dir, node.Host, step)
	}
	// An edit by hand since the last run cannot be seen from here.
	step := "reload it, with SIGHUP; restart it if you changed an address that it listens on"
	if r.NewRouter {
		step = "tiffin router --config " + routerFile
	} else if r.RouterNeedsRestart {
		step = "restart it"
	}
	fmt.Fprintf(table, "%s\teach router\t%s\n", filepath.Join(r.Dir, routerDir), step)
	fmt.Fprintf(table, "%s\tyour monitoring\tprometheus --config.file prometheus.yml\n\n", filepath.Join(r.Dir, prometheusDir))
	fmt.Fprintf(table, "The boundary spans latitude %g to %g, and longitude %g to %g.\n\n",
		r.southWest.Lat, r.northEast.Lat, r.southWest.Lng, r.northEast.Lng)
	for _, kept := range r.keptDataDirs {
		fmt.Fprintf(table, "%s.\n", kept)
	}
	if len(r.keptDataDirs) > 0 {
		fmt.Fprint(table, "--data-dir applies only to new nodes, because a node that has run would lose sight of its data. "+
			"To move one, stop it, move the directory, and change data_dir in its node.toml.\n\n")
	}
	r.printWarnings(table)
	r.Backup.print(table)
	fmt.Fprintf(table, "Keep %s safe and off the hosts: its key signs every certificate. Then:\n\n  . %s\n",
		filepath.Join(r.Dir, authorityDir), quoted(filepath.Join(r.Dir, environmentFile)))
	for _, id := range r.Retired {
		fmt.Fprintf(table, "  tiffin members remove --city %s %s\n", r.City, id)
	}
	for _, node := range r.Nodes {
		if node.New && !r.NewCity {
			fmt.Fprintf(table, "  tiffin members add --city %s %s %s\n", r.City, node.ID, node.Host)
		}
	}
	fmt.Fprintln(table, "  tiffin status")
	return table.Flush()
}

func (r *Report) printWarnings(w io.Writer) {
	if r.NeedsStripeKey {
		fmt.Fprint(w, "The nodes have no key for Stripe yet. "+
			"Run this again with --stripe-key-file or --sandbox, or give them TIFFIN_PAYMENTS_SECRET_KEY.\n\n")
	}
	if r.NeedsWebhookSecret {
		fmt.Fprintf(w, "The nodes have no secret for Stripe's webhook, so they will be slow to learn of disputes and failed refunds.\n"+
			"Add an endpoint for /cities/%s/stripe-events, and run this again with --stripe-webhook-secret-file.\n\n", r.City)
	}
	if r.MetricsNowNeedToken {
		fmt.Fprintf(w, "Once restarted, these processes serve metrics beyond loopback only with a token. Give Prometheus %s first.\n\n",
			filepath.Join(r.Dir, prometheusDir, metricsTokenFile))
	}
}

func (b Backup) print(w io.Writer) {
	switch {
	case b.OnOwnDisks && !b.isDirectory:
		fmt.Fprintf(w, "Backups go to %s, whose endpoint is one of the nodes' own hosts.\n"+
			"That is no protection against losing them. Before you go live, run this again with another --backup-endpoint.\n", b.Store)
	case b.OnOwnDisks:
		fmt.Fprintf(w, "Backups go to %s, on the nodes' own disks.\n"+
			"That is no protection against losing them. Before you go live, run this again with --backup-url.\n", b.Store)
	case b.isDirectory:
		fmt.Fprintf(w, "Backups go to %s. On each host, mount storage from elsewhere there, and let the node's user write to it.\n", b.Store)
	default:
		fmt.Fprintf(w, "Backups go to %s.\n", b.Store)
	}
	fmt.Fprintf(w, "Keep a copy of %s away from the hosts: no backup can be read without it.\n\n", b.KeyFile)
}
