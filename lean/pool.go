package lean

import (
	"context"
	"os"
	"slices"
	"sync"

	"github.com/mathclaim/mcl/object"
)

const (
	maxServers = 16
	// A checker is replaced after this many requests or this much growth.
	checkerRequests = 1000
	checkerGrowth   = 1 << 30
)

// A pool keeps servers by environment, role and header, and drops the least recently used past its memory cap.
type pool struct {
	ctx       context.Context // ends when the pool is closed
	cancel    context.CancelFunc
	memoryCap int64
	newServer func(context.Context, launch) (server, error)
	busy      sync.WaitGroup // one for each use of a slot

	mu      sync.Mutex
	scratch string
	slots   []*slot // the most recently used is last
}

// A slot is a server from the moment that it is asked for.
type slot struct {
	key    string
	ready  chan struct{} // closed once server or err is set
	server server
	err    error

	users int
	idle  []*process // checkers that can serve again
}

func newPool(memoryCap int64) *pool {
	p := &pool{memoryCap: memoryCap, newServer: newServer}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// acquire returns the slot for l once its imports are loaded. The caller must release it.
func (p *pool) acquire(ctx context.Context, l launch) (*slot, error) {
	s, err := p.claim(l)
	if err != nil {
		return nil, err
	}
	select {
	case <-s.ready:
		err = s.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		p.release(s)
		return nil, err
	}
	return s, nil
}

func (p *pool) claim(l launch) (*slot, error) {
	key := keyOf(l.env, l.role, l.header)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.ctx.Err(); err != nil {
		return nil, err
	}
	// A long-lived judge may find that the system has tidied its folder away.
	if p.scratch == "" || !isPrivate(p.scratch) {
		var err error
		if p.scratch, err = os.MkdirTemp("", "mcl-lean-"); err != nil {
			return nil, object.Errorf(object.Unknown, string(object.ReasonUnavailable), "there is no scratch folder for Lean: %w", err).
				WithRemedy("set TMPDIR to a folder that you can write to")
		}
	}
	var s *slot
	if i := slices.IndexFunc(p.slots, func(s *slot) bool { return s.key == key }); i >= 0 {
		s = p.slots[i]
		p.slots = slices.Delete(p.slots, i, i+1)
	} else {
		// Loading is a use of its own, so that it goes on if the first caller gives up.
		s = &slot{key: key, ready: make(chan struct{}), users: 1}
		l.scratch = p.scratch
		p.busy.Add(1)
		go p.load(s, l)
	}
	p.slots = append(p.slots, s)
	s.users++
	p.busy.Add(1)
	return s, nil
}

func (p *pool) load(s *slot, l launch) {
	server, err := p.newServer(p.ctx, l)
	p.mu.Lock()
	s.server, s.err = server, err
	p.mu.Unlock()
	if err != nil {
		p.retire(s)
	}
	close(s.ready)
	p.release(s)
}

// retire keeps a slot from further use. Its last user closes it.
func (p *pool) retire(s *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.slots = slices.DeleteFunc(p.slots, func(other *slot) bool { return other == s })
}

func (p *pool) release(s *slot) {
	defer p.busy.Done()
	p.mu.Lock()
	s.users--
	var unwanted []*slot
	if s.users == 0 && !slices.Contains(p.slots, s) {
		unwanted = append(unwanted, s)
	}
	unwanted = append(unwanted, p.evict()...)
	p.mu.Unlock()
	for _, s := range unwanted {
		s.close()
	}
}

// evict removes unused slots, oldest first, until the rest fit.
func (p *pool) evict() (evicted []*slot) {
	var total int64
	for _, s := range p.slots {
		total += s.memory()
	}
	for i := 0; i < len(p.slots) && (total > p.memoryCap || len(p.slots) > maxServers); {
		if s := p.slots[i]; s.users == 0 {
			total, evicted = total-s.memory(), append(evicted, s)
			p.slots = slices.Delete(p.slots, i, i+1)
		} else {
			i++
		}
	}
	return evicted
}

// take returns a checker that is free, or else a fresh process.
func (p *pool) take(ctx context.Context, s *slot) (*process, error) {
	for {
		p.mu.Lock()
		if len(s.idle) == 0 {
			p.mu.Unlock()
			return s.server.fresh(ctx)
		}
		idle := s.idle[len(s.idle)-1]
		s.idle = s.idle[:len(s.idle)-1]
		p.mu.Unlock()
		select {
		case <-idle.silent: // It died while it waited.
			idle.stop()
		default:
			return idle, nil
		}
	}
}

// putBack keeps a checker, which remembers what it has learnt of its imports, for another request.
func (p *pool) putBack(s *slot, checker *process) {
	checker.served++
	checker.growth = privateMemory(checker.pid) - checker.baseline
	if checker.served >= checkerRequests || checker.growth > checkerGrowth {
		checker.stop()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	s.idle = append(s.idle, checker)
}

func (p *pool) close() error {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.busy.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	var closing sync.WaitGroup
	for _, s := range p.slots {
		closing.Go(s.close)
	}
	closing.Wait()
	p.slots = nil
	if p.scratch == "" {
		return nil
	}
	return os.RemoveAll(p.scratch)
}

func (s *slot) memory() int64 {
	if s.server == nil {
		return 0
	}
	total := s.server.memory()
	for _, checker := range s.idle {
		total += checker.growth
	}
	return total
}

func (s *slot) close() {
	for _, checker := range s.idle {
		checker.stop()
	}
	if s.server != nil {
		s.server.close()
	}
}
