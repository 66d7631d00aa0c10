package serve

import (
	"errors"
	"log/slog"
	"net"
	"time"

	"golang.org/x/time/rate"
)

const pauseAfterFailedAccept = 20 * time.Millisecond

// patientListener fails only once it has been closed. fasthttp would stop serving at the first error, so a crowd
// that used up the limit on open files would end the process, and every connection with it.
type patientListener struct {
	net.Listener
	log      *slog.Logger
	warnings rate.Sometimes
}

func newPatientListener(listener net.Listener, log *slog.Logger) *patientListener {
	return &patientListener{Listener: listener, log: log, warnings: rate.Sometimes{Interval: time.Minute}}
}

func (l *patientListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err == nil || errors.Is(err, net.ErrClosed) {
			return conn, err
		}
		l.warnings.Do(func() { l.log.Warn("new connections have to wait", "cause", err) })
		time.Sleep(pauseAfterFailedAccept)
	}
}
