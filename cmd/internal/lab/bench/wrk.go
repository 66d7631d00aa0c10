package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

// wrkScript sends a file's requests in turn. A zero byte ends each.
const wrkScript = `local requests, sent = {}, 0
function init(args)
  for one in io.open(args[1]):read("*a"):gmatch("%Z+") do requests[#requests + 1] = one end
end
function request()
  sent = sent % #requests + 1
  return requests[sent]
end`

var wrkFigures = regexp.MustCompile(`(?s)Latency Distribution\s+50%\s+(\S+).*99%\s+(\S+).*Requests/sec:\s+(\S+)`)

// runWrk measures some requests with wrk. It fails if any of them does.
func runWrk(ctx context.Context, options *Options, url string, requests []request) (Speed, error) {
	dir, err := os.MkdirTemp("", "tiffin-wrk-")
	if err != nil {
		return Speed{}, err
	}
	defer os.RemoveAll(dir)
	var text []byte
	for _, one := range requests {
		text = append(one.appendTo(text), 0)
	}
	script := filepath.Join(dir, "turns.lua")
	list := filepath.Join(dir, "requests")
	if err := errors.Join(os.WriteFile(script, []byte(wrkScript), 0o600), os.WriteFile(list, text, 0o600)); err != nil {
		return Speed{}, err
	}
	wrk := exec.CommandContext(ctx, "wrk",
		"--threads", "1", "--connections", strconv.Itoa(manyClients), "--duration", wholeSeconds(options),
		"--latency", "--script", script, url, "--", list)
	output, err := wrk.CombinedOutput()
	if err != nil {
		return Speed{}, fmt.Errorf("wrk: %w: %s", err, output)
	}
	return speedOfWrk(output)
}

func speedOfWrk(output []byte) (Speed, error) {
	figures := wrkFigures.FindStringSubmatch(string(output))
	if figures == nil || bytes.Contains(output, []byte("Non-2xx")) || bytes.Contains(output, []byte("Socket errors")) {
		return Speed{}, fmt.Errorf("wrk gave: %s", output)
	}
	p50, p50Err := time.ParseDuration(figures[1])
	p99, p99Err := time.ParseDuration(figures[2])
	rate, rateErr := strconv.ParseFloat(figures[3], 64)
	return Speed{rate, p50.Seconds() * 1000, p99.Seconds() * 1000}, errors.Join(p50Err, p99Err, rateErr)
}

// measureWithWrk replaces a result's speed with that under wrk, which is how its peer is measured. wrk takes less
// processor time than a driver that checks each body.
func (r *rig) measureWithWrk(ctx context.Context, result *Result) (err error) {
	result.add("a second with each body checked", result.PerSecond)
	scheme := "http://"
	if r.tlsConfig != nil {
		scheme = "https://"
	}
	result.Speed, err = runWrk(ctx, r.Options, scheme+r.address, result.requests)
	return err
}
