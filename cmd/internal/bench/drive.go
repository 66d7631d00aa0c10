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
	line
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
			c := &user{line: line{rig: r}, random: rand.New(rand.NewPCG(rand.Uint64(), 0))}
			defer c.close()
			for began := time.Now(); began.Before(end) && ctx.Err() == nil; {
				err := exchange(c)
				now := time.Now()
				if now.After(start) && now.Before(end) || err != nil {
					counted.note(now.Sub(began), err)
				}
				began = now
			}
		})
	}
	time.Sleep(time.Until(start))
	spent := r.watch(&running, r.Duration)
	running.Wait()
	result := counted.result(r.Duration)
	spent(result)
	return result
}

// pace starts work at a fixed rate, whether or not the earlier has finished, and tells it when it was due.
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

// each does a job for the numbers up to count, on many connections, and stops at the first error.
func (r *rig) each(ctx context.Context, count int, job func(l *line, number int) error) error {
	jobs, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(count, 2*manyClients) {
		jobs.Go(func() error {
			l := &line{rig: r}
			defer l.close()
			for number := int(next.Add(1)) - 1; number < count && ctx.Err() == nil; number = int(next.Add(1)) - 1 {
				if err := job(l, number); err != nil {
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
	idle []*line
}

// call gives the reply's field of a name.
func (p *pool) call(r request, status int, name string) (string, error) {
	l := &line{rig: p.rig}
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		l, p.idle = p.idle[last], p.idle[:last]
	}
	p.mu.Unlock()
	body, err := l.call(r, status)
	value := field(body, name)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, l)
	return value, err
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.idle {
		l.close()
	}
}
