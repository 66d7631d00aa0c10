package cluster

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"syscall"
)

const (
	// Above the ports that browsers and fetch() refuse to call.
	lowestPort = 10240
	// Where Linux starts by default; other systems start higher.
	usualFirstEphemeralPort = 32768
)

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

// claimFreePort finds an address that stays free even while its process is down. The port
// lies below those that the kernel gives to outgoing connections. Other clusters keep off
// it because claim holds the UDP port of the same number, which leaves TCP to the process.
func claimFreePort() (address string, claim io.Closer, err error) {
	const attempts = 200
	span := firstEphemeralPort() - lowestPort
	for range attempts {
		address = loopback(lowestPort + rand.IntN(span))
		claim, err = net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		err = tryListening(address)
		if err == nil {
			return address, claim, nil
		}
		_ = claim.Close()
	}
	return "", nil, fmt.Errorf("find a free port: %w", err)
}

func firstEphemeralPort() int {
	const leastRoom = 1000
	text, _ := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
	var first int
	if _, err := fmt.Sscan(string(text), &first); err != nil || first < lowestPort+leastRoom {
		return usualFirstEphemeralPort
	}
	return first
}

// checkChosenPort explains why the router could not listen on a port that a person chose.
func checkChosenPort(port int) error {
	err := tryListening(loopback(port))
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("port %d is already in use; choose another with --port, or let --port 0 pick a free one",
			port)
	}
	if err != nil {
		return fmt.Errorf("port %d cannot be used (%w); choose another with --port", port, err)
	}
	return nil
}

func tryListening(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}
