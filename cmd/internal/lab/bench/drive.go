package bench

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// user is one of the clients that send a request as soon as they have had the last reply.
type user struct {
	connection
	random *rand.Rand
}

// saturate has each client repeat an exchange, for a while to warm up and then for the duration.
func (r *rig) saturate(ctx context.Context, clients int, exchange func(*user) error) *Result {
	var counted tally
	var running sync.WaitGroup
	start := time.Now().Add(min(2*time.Second, r.Duration))
	end := start.Add(r.Duration)
	for range clients {
		running.Go(func() {
			c := &user{connection: connection{rig: r}, random: rand.New(rand.NewPCG(rand.Uint64(), 0))}
			defer c.close()
			began := time.Now()
			for began.Before(end) && ctx.Err() == nil {
				err := exchange(c)
				now := time.Now()
				isMeasured := now.After(start) && now.Before(end)
				if isMeasured || err != nil {
					counted.record(now.Sub(began), err)
				}
				began = now
			}
		})
	}
	time.Sleep(time.Until(start))
	addCPUTime := r.startMeasuringCPU(&running, r.Duration)
	running.Wait()
	result := counted.result(r.Duration)
	addCPUTime(result)
	return result
}

// pace starts work at a fixed rate, whether or not earlier work has finished, and tells each piece when it was due.
func pace(ctx context.Context, perSecond int, over time.Duration, work func(number int, due time.Time)) {
	var running sync.WaitGroup
	defer running.Wait()
	start := time.Now()
	for number := 0; ctx.Err() == nil; number++ {
		due := start.Add(time.Duration(number) * time.Second / time.Duration(perSecond))
		if due.Sub(start) >= over {
			return
		}
		time.Sleep(time.Until(due))
		running.Go(func() { work(number, due) })
	}
}

// forEach runs a job for each number below count, on many connections, and stops at the first error.
func (r *rig) forEach(ctx context.Context, count int, job func(conn *connection, number int) error) error {
	jobs, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(count, 2*manyClients) {
		jobs.Go(func() error {
			conn := &connection{rig: r}
			defer conn.close()
			for ctx.Err() == nil {
				number := int(next.Add(1)) - 1
				if number >= count {
					break
				}
				if err := job(conn, number); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return jobs.Wait()
}

// pool lends connections to callers who come and go.
type pool struct {
	rig  *rig
	mu   sync.Mutex
	idle []*connection
}

// call makes a request on an idle connection, and returns the named field of its reply.
func (p *pool) call(r request, status int, name string) (string, error) {
	conn := &connection{rig: p.rig}
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		conn = p.idle[last]
		p.idle = p.idle[:last]
	}
	p.mu.Unlock()
	body, err := conn.call(r, status)
	value := field(body, name)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, conn)
	return value, err
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.idle {
		conn.close()
	}
}
