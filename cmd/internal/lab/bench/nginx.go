package bench

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// Which of nginx's two servers is measured.
const (
	serving  = 0
	proxying = 1
)

// nginxConfig has one server that serves a file which it keeps open, and one that proxies to the first over
// connections that it keeps alive.
const nginxConfig = `daemon off; worker_processes auto; pid nginx.pid; error_log stderr;
events { worker_connections 4096; }
http {
  access_log off; default_type application/json; keepalive_requests 100000000; open_file_cache max=10;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  upstream origin { server %[1]s; keepalive 128; keepalive_requests 100000000; }
  server { listen %[1]s reuseport; root .; rewrite ^ /reply break; }
  server { listen %[2]s reuseport;
    location / { proxy_pass http://origin; proxy_http_version 1.1; proxy_set_header Connection ""; } }
}`

// nginx returns a peer that is sent the same requests as Tiffin was, and answers each with one of Tiffin's replies.
func nginx(server int) peerRun {
	return func(ctx context.Context, options *Options, ours *Result) (*Peer, error) {
		dir, err := os.MkdirTemp("", "tiffin-nginx-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		addresses, stop, err := startNginx(ctx, dir, ours.sample)
		if err != nil {
			return nil, err
		}
		defer stop()
		speed, err := runWrk(ctx, options, "http://"+addresses[server], ours.requests)
		return &Peer{Name: []string{"nginx", "nginx proxy"}[server], Speed: speed}, err
	}
}

func startNginx(ctx context.Context, dir string, reply []byte) (addresses [2]string, stop func(), err error) {
	for i := range addresses {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return addresses, nil, err
		}
		addresses[i] = free.Addr().String()
		_ = free.Close()
	}
	config := fmt.Appendf(nil, nginxConfig, addresses[serving], addresses[proxying])
	// The workers may run as another user, so the files must be readable by all.
	err = errors.Join(
		os.Chmod(dir, 0o755),
		os.WriteFile(filepath.Join(dir, "reply"), reply, 0o644),
		os.WriteFile(filepath.Join(dir, "nginx.conf"), config, 0o644),
	)
	if err != nil {
		return addresses, nil, err
	}
	process := exec.Command("nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	process.Stderr = os.Stderr
	if err := process.Start(); err != nil {
		return addresses, nil, errors.New("nginx did not start; install it and wrk, and put both on the PATH")
	}
	stop = func() {
		_ = process.Process.Signal(syscall.SIGTERM)
		_ = process.Wait()
	}
	began := time.Now()
	for ctx.Err() == nil && time.Since(began) < replyTimeout {
		if conn, err := net.Dial("tcp", addresses[proxying]); err == nil {
			return addresses, stop, conn.Close()
		}
		time.Sleep(20 * time.Millisecond)
	}
	stop()
	return addresses, nil, errors.New("nginx does not listen")
}
