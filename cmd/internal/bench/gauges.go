package bench

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"time"

	"tiffin/cmd/internal/client"
	"tiffin/raftfsm/order"
)

const mebibyte = 1 << 20

// Footprint is in MiB, of the largest node. A heap is what is left of it after a collection, with the goroutines' stacks.
type Footprint struct {
	NodeHeap       float64 `json:"nodeHeapMiB"`
	NodeResident   float64 `json:"nodeResidentMiB"` // with the pages of its files that it has mapped
	RouterHeap     float64 `json:"routerHeapMiB"`
	RouterResident float64 `json:"routerResidentMiB"`
	State          float64 `json:"stateMiB"`
}

func fetch(process *client.Client, path string) ([]byte, error) {
	body, err := process.As(order.Operator, "bench").Open(context.Background(), path, nil)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

// gauges is a process's metrics by name. Of those with labels it has the sum.
type gauges map[string]float64

var gaugeLine = regexp.MustCompile(`(?m)^(\w+)(?:\{.*\})? (\S+)$`)

func gaugesOf(process *client.Client) (gauges, error) {
	text, err := fetch(process, "/metrics")
	read := gauges{}
	for _, line := range gaugeLine.FindAllSubmatch(text, -1) {
		value, _ := strconv.ParseFloat(string(line[2]), 64)
		read[string(line[1])] += value
	}
	return read, err
}

func (g gauges) heap() float64 {
	return g["go_memstats_heap_alloc_bytes"] + g["go_memstats_stack_inuse_bytes"]
}

// collected has the router's gauges and then each node's. Pools are emptied only by a second collection.
func (r *rig) collected() (all []gauges, err error) {
	for i, process := range append([]*client.Client{r.router}, r.nodes...) {
		for range 2 {
			profile, err := fetch(process, "/debug/pprof/heap?gc=1")
			if err == nil && r.Profiles != "" {
				err = os.WriteFile(filepath.Join(r.Profiles, fmt.Sprintf("%s-heap-%d.pprof", r.workload, i)), profile, 0o600)
			}
			if err != nil {
				return nil, err
			}
		}
		read, err := gaugesOf(process)
		if err != nil {
			return nil, err
		}
		all = append(all, read)
	}
	return all, nil
}

func (r *rig) footprint() (f Footprint, err error) {
	const resident = "process_resident_memory_bytes"
	all, err := r.collected()
	if err != nil {
		return f, err
	}
	f.RouterHeap, f.RouterResident = all[0].heap()/mebibyte, all[0][resident]/mebibyte
	for _, node := range all[1:] {
		f.NodeHeap, f.NodeResident = max(f.NodeHeap, node.heap()/mebibyte), max(f.NodeResident, node[resident]/mebibyte)
		f.State = max(f.State, node["tiffin_state_file_bytes"]/mebibyte)
	}
	return f, nil
}

// cpuSeconds is the router's, the leader's, and that of the other nodes together.
func (r *rig) cpuSeconds() (router, leader, followers float64) {
	const spent = "process_cpu_seconds_total"
	for _, node := range r.nodes {
		if read, _ := gaugesOf(node); read["tiffin_leader"] == 1 {
			leader = read[spent]
		} else {
			followers += read[spent]
		}
	}
	read, _ := gaugesOf(r.router) // a process that is gone shows in the replies
	return read[spent], leader, followers
}

// watch profiles a measurement if that is wanted. The function that it returns adds where the cores went.
func (r *rig) watch(profiling *sync.WaitGroup, over time.Duration) func(*Result) {
	for i, process := range append([]*client.Client{r.router}, r.nodes...) {
		if r.Profiles == "" {
			break
		}
		name := "router"
		if read, _ := gaugesOf(process); i > 0 {
			name = map[float64]string{0: "follower", 1: "leader"}[read["tiffin_leader"]]
		}
		profiling.Go(func() {
			profile, err := fetch(process, fmt.Sprintf("/debug/pprof/profile?seconds=%.0f", min(max(over.Seconds()-1, 1), 20)))
			if err == nil {
				err = os.WriteFile(filepath.Join(r.Profiles, r.workload+"-"+name+".pprof"), profile, 0o600)
			}
			if err != nil {
				fmt.Fprintf(r.Progress, "no profile of the %s: %v\n", name, err)
			}
		})
	}
	router, leader, followers := r.cpuSeconds()
	return func(result *Result) {
		routerNow, leaderNow, followersNow := r.cpuSeconds()
		each := 1e6 / float64(max(result.Correct, 1))
		result.add("router's CPU for each, µs", (routerNow-router)*each)
		result.add("leader's CPU for each, µs", (leaderNow-leader)*each)
		result.add("followers' CPU for each, µs", (followersNow-followers)*each)
	}
}
