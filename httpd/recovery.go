package httpd

import (
	"io"
	"net"
	"net/http/httputil"

	"tiffin/httpd/api"
	"tiffin/httpd/serve"
	"tiffin/httpd/view"
	"tiffin/raftfsm"
	"tiffin/raftfsm/order"
	"tiffin/raftfsm/refusal"
)

func getBackup(c *call) (any, error) {
	if _, err := c.readLatest(func(view.Viewer) (any, error) { return nil, nil }); err != nil {
		return nil, err
	}
	backup, err := c.node.StartBackup()
	if err != nil {
		return nil, err
	}
	running := c.Running
	c.Streams.TakeOver(c.http, func(conn net.Conn) {
		defer backup.Close()
		defer serve.CloseOnEnd(running, conn)()
		if to := (serve.Patient{Conn: conn, For: api.BackupPatience}); send(conn, []byte(api.BackupHead)) {
			chunks := httputil.NewChunkedWriter(to)
			if _, err := io.Copy(chunks, backup); err == nil && chunks.Close() == nil {
				send(conn, []byte("\r\n"))
			}
		}
	}, func() { _ = backup.Close() })
	return nil, nil
}

func getRecovery(c *call) (any, error) { return c.readLatest(showRecovery) }

func showRecovery(v view.Viewer) (any, error) {
	revival := v.State.Revival()
	if revival.At == 0 {
		return api.Recovery{}, nil
	}
	return api.Recovery{
		At: revival.At, StateOf: revival.StateOf, PaymentsPaused: revival.PaymentsPaused, LostFrom: revival.LostFrom.String(), LostUntil: revival.LostUntil.String(),
	}, nil
}

func resumePayments(c *call) (any, error) {
	var body api.ResumeBody
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	last, err := order.ParseID(body.LastOrderID)
	if body.LastOrderID != "" && (err != nil || last.Order.CityNumber() != c.config.City.Number) {
		return nil, refusal.New(refusal.InvalidRequest, "lastOrderId: %.40q is no id of this city's", body.LastOrderID)
	}
	if _, err := c.submit(&raftfsm.ResumePayments{LastID: last.Order}); err != nil {
		return nil, err
	}
	return c.look(showRecovery)
}
