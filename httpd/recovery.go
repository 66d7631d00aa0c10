package httpd

import (
	"io"
	"net"
	"net/http/httputil"

	"tiffin/cell/peer"
	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm/command"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func init() {
	handle(api.GetBackup, getBackup)
	handle(api.GetRecovery, getRecovery)
	handle(api.ResumePayments, resumePayments)
}

func getBackup(c *call, _ api.None) (api.None, error) {
	if err := c.catchUp(); err != nil {
		return api.None{}, err
	}
	if stale, _ := c.wantsStale(); !stale && c.node.Fork() != peer.NoFork {
		return api.None{}, refusal.Shed("city: its replicas differ, so this backup could be of a wrong state")
	}
	backup, err := c.node.StartBackup()
	if err != nil {
		return api.None{}, err
	}
	running := c.Running
	closeBackup := func() { _ = backup.Close() }
	transfer := func(conn net.Conn) {
		defer closeBackup()
		stopWatching := serve.CloseOnEnd(running, conn)
		defer stopWatching()
		sendBackup(conn, backup)
	}
	c.Streams.TakeOver(c.http, transfer, closeBackup)
	return api.None{}, nil
}

// sendBackup writes the whole reply. After an error it leaves out the last chunk, so that the caller notices.
func sendBackup(conn net.Conn, backup io.Reader) {
	if !send(conn, []byte(api.BackupHead)) {
		return
	}
	chunks := httputil.NewChunkedWriter(serve.TimeoutConn{Conn: conn, Timeout: api.BackupIdleTimeout})
	if _, err := io.Copy(chunks, backup); err != nil {
		return
	}
	if err := chunks.Close(); err != nil {
		return
	}
	send(conn, []byte("\r\n"))
}

func getRecovery(c *call, _ api.None) (api.Recovery, error) {
	return readLatest(c, showRecovery)
}

func showRecovery(v view.Viewer) (api.Recovery, error) {
	recovery := v.State.Revival()
	if recovery.At == 0 {
		return api.Recovery{}, nil
	}
	return api.Recovery{
		At:             recovery.At,
		StateOf:        recovery.StateOf,
		PaymentsPaused: recovery.PaymentsPaused,
		LostFrom:       recovery.LostFrom.String(),
		LostUntil:      recovery.LostUntil.String(),
	}, nil
}

func resumePayments(c *call, body api.ResumeBody) (api.Recovery, error) {
	last, err := order.ParseID(body.LastOrderID)
	if body.LastOrderID != "" && (err != nil || last.Order.CityNumber() != c.config.City.Number) {
		return api.Recovery{}, refusal.New(refusal.InvalidRequest, "lastOrderId: %.40q is no id of this city's", body.LastOrderID)
	}
	if _, err := c.submit(&command.ResumePayments{LastID: last.Order}); err != nil {
		return api.Recovery{}, err
	}
	return readLocal(c, showRecovery)
}
