package deploy

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"tiffin/cmd/internal/ops/client"
	"tiffin/configs"
	"tiffin/httpd/auth"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

const askTimeout = 5 * time.Second

var exportedURL = regexp.MustCompile(`(?m)^export TIFFIN_URL=['"]?([^'"\s]+)`)

// Process is a running node or router, which can be asked whether it accepts a key.
type Process struct {
	name, url string
	path      string // which needs an operator's token, and no leader
	security  *tls.Config
}

// Processes lists the nodes of every city, and the routers at the given URLs or else the one in operator.env.
// caFile may name a further authority for the routers' certificates.
func (k *Keys) Processes(routerURLs []string, caFile string) (processes []Process, err error) {
	dir := filepath.Join(k.dir, routerDir)
	var router configs.Router
	if err := readTOML(filepath.Join(dir, routerFile), &router); err != nil {
		return nil, err
	}
	files := router.TLS.Certificates
	for _, file := range []*string{&files.CAFile, &files.CertFile, &files.KeyFile} {
		if *file != "" {
			*file = resolve(dir, *file)
		}
	}
	asRouter, err := files.Load()
	if err != nil {
		return nil, fmt.Errorf("%s: tls.%w", filepath.Join(dir, routerFile), err)
	}
	for _, config := range k.nodeConfigs() {
		var node configs.Node
		var city configs.City
		if err := readTOML(config, &node); err != nil {
			return nil, err
		}
		if err := readTOML(resolve(filepath.Dir(config), node.CityFile), &city); err != nil {
			return nil, err
		}
		security := asRouter.Clone()
		security.ServerName = configs.CellName(city.ID)
		processes = append(processes, Process{name: node.ID, url: node.Self().URL, path: "/status", security: security})
	}
	routers, err := k.routers(routerURLs, files.CAFile, caFile)
	return append(processes, routers...), err
}

func (k *Keys) routers(urls []string, caFiles ...string) (routers []Process, err error) {
	if len(urls) == 0 {
		environment, _ := os.ReadFile(filepath.Join(k.dir, environmentFile))
		match := exportedURL.FindSubmatch(environment)
		if match == nil {
			return nil, errors.New("name each router with --url")
		}
		urls = []string{string(match[1])}
	}
	trusted, err := x509.SystemCertPool()
	if err != nil {
		trusted = x509.NewCertPool()
	}
	for _, file := range slices.DeleteFunc(caFiles, func(file string) bool { return file == "" }) {
		certificates, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		trusted.AppendCertsFromPEM(certificates)
	}
	security := &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: trusted}
	for _, url := range urls {
		routers = append(routers, Process{name: "the router at " + url, url: url, path: "/metrics", security: security})
	}
	return routers, nil
}

// Lagging returns a sentence for each process that is not known to accept the newest key, and to refuse those that have ended.
func (k *Keys) Lagging(processes []Process) []string {
	sentences := make([]string, len(processes))
	var asking sync.WaitGroup
	for i, process := range processes {
		asking.Go(func() { sentences[i] = k.lagOf(process) })
	}
	asking.Wait()
	return slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" })
}

func (k *Keys) lagOf(process Process) string {
	err := process.try(k.newest())
	if client.CodeOf(err) == refusal.Unauthenticated {
		return fmt.Sprintf("%s does not accept %s", process.name, k.newest().file)
	}
	if err != nil {
		return fmt.Sprintf("%s could not be asked: %v", process.name, err)
	}
	for _, file := range slices.Sorted(maps.Keys(k.ended)) {
		key := signingKey{file: file, secret: k.ended[file]}
		// A key is still accepted if the step that was to end it was cut short.
		if !slices.Contains(k.accepted(), key) && client.CodeOf(process.try(key)) != refusal.Unauthenticated {
			return fmt.Sprintf("%s still accepts %s", process.name, file)
		}
	}
	return ""
}

func (p Process) try(key signingKey) error {
	operator := order.Actor{Role: order.Operator, ID: "tiffin keys"}
	token, err := auth.Mint(key.secret, auth.Caller{Actor: operator, ExpiresAt: time.Now().Add(10 * time.Minute)})
	if err != nil {
		return err
	}
	connection := client.Secured(p.url, "", p.security)
	defer connection.Close()
	return connection.Within(askTimeout).Bearing(token).Do(http.MethodGet, p.path, "", nil, nil)
}
