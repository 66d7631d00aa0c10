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

	"tiffin/cmd/internal/ops/client"
	"tiffin/raftfsm/order"
)

const mebibyte = 1 << 20

// Footprint is the memory and disk in use, in MiB. A node's figures are those of the largest node. A heap is
// measured after a garbage collection, and includes the goroutines' stacks.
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

// gauges holds a process's metrics by name. A metric with labels is summed over them.
type gauges map[string]float64

var gaugeLine = regexp.MustCompile(`(?m)^(\w+)(?:\{.*\})? (\S+)$`)

func gaugesOf(process *client.Client) (gauges, error) {
	text, err := fetch(process, "/metrics")
	read := gauges{}
	for _, match := range gaugeLine.FindAllSubmatch(text, -1) {
		value, _ := strconv.ParseFloat(string(match[2]), 64)
		read[string(match[1])] += value
	}
	return read, err
}

func (g gauges) heap() float64 {
	return g["go_memstats_heap_alloc_bytes"] + g["go_memstats_stack_inuse_bytes"]
}

// gaugesAfterGC returns the router's gauges and then each node's. It collects garbage twice first, since only a
// second collection empties a sync.Pool.
func (r *rig) gaugesAfterGC() (all []gauges, err error) {
	for i, process := range append([]*client.Client{r.router}, r.nodes...) {
		for range 2 {
			profile, err := fetch(process, "/debug/pprof/heap?gc=1")
			if err == nil && r.Profiles != "" {
				name := fmt.Sprintf("%s-heap-%d.pprof", r.workload, i)
				err = os.WriteFile(filepath.Join(r.Profiles, name), profile, 0o600)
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
	all, err := r.gaugesAfterGC()
	if err != nil {
		return f, err
	}
	f.RouterHeap = all[0].heap() / mebibyte
	f.RouterResident = all[0][resident] / mebibyte
	for _, node := range all[1:] {
		f.NodeHeap = max(f.NodeHeap, node.heap()/mebibyte)
		f.NodeResident = max(f.NodeResident, node[resident]/mebibyte)
		f.State = max(f.State, node["tiffin_state_file_bytes"]/mebibyte)
	}
	return f, nil
}

// cpuSeconds returns the processor time used so far by the router, the leader, and the other nodes together.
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

// startProfiles takes a CPU profile of the router and of each node, in the background.
func (r *rig) startProfiles(profiling *sync.WaitGroup, over time.Duration) {
	seconds := min(max(over.Seconds()-1, 1), 20)
	for i, process := range append([]*client.Client{r.router}, r.nodes...) {
		read, _ := gaugesOf(process)
		name := "follower"
		switch {
		case i == 0:
			name = "router"
		case read["tiffin_leader"] == 1:
			name = "leader"
		}
		profiling.Go(func() {
			profile, err := fetch(process, fmt.Sprintf("/debug/pprof/profile?seconds=%.0f", seconds))
			if err == nil {
				err = os.WriteFile(filepath.Join(r.Profiles, r.workload+"-"+name+".pprof"), profile, 0o600)
			}
			if err != nil {
				fmt.Fprintf(r.Progress, "no profile of the %s: %v\n", name, err)
			}
		})
	}
}

// startMeasuringCPU notes each process's processor time, and starts profiles if they are wanted. The function that
// it returns adds the processor time for each request to a result.
func (r *rig) startMeasuringCPU(profiling *sync.WaitGroup, over time.Duration) func(*Result) {
	if r.Profiles != "" {
		r.startProfiles(profiling, over)
	}
	router, leader, followers := r.cpuSeconds()
	return func(result *Result) {
		routerNow, leaderNow, followersNow := r.cpuSeconds()
		scale := 1e6 / float64(max(result.Correct, 1))
		result.add("router's CPU for each, µs", (routerNow-router)*scale)
		result.add("leader's CPU for each, µs", (leaderNow-leader)*scale)
		result.add("followers' CPU for each, µs", (followersNow-followers)*scale)
	}
}
