package work

import (
	"fmt"
	"sync"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/text"
)

// A Progress reports long work in the notes: redrawn in place on a terminal, and
// as an occasional line in a log. Quick work prints nothing. It is safe for concurrent use.
type Progress struct {
	store *Store
	label string
	total int64

	lock  sync.Mutex
	done  int64
	due   time.Time
	drawn bool
}

// Progress starts reporting. A total of 0 means that it is not known.
func (s *Store) Progress(label string, total int64) *Progress {
	return &Progress{store: s, label: text.Sanitize(label), total: total, due: time.Now().Add(time.Second)}
}

// Add counts n more units as done.
func (p *Progress) Add(n int64) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.done += n; time.Now().Before(p.due) {
		return
	}
	line := fmt.Sprintf("%s: %d", p.label, p.done)
	if p.total > 0 {
		line += fmt.Sprintf(" of %d", p.total)
	}
	if p.store.Interactive {
		line, p.due, p.drawn = "\r\x1b[K"+line, time.Now().Add(100*time.Millisecond), true
	} else {
		line, p.due = line+"\n", time.Now().Add(5*time.Second)
	}
	_, _ = fmt.Fprint(p.store.Notes, line)
}

// Done clears the line.
func (p *Progress) Done() {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.drawn {
		_, _ = fmt.Fprint(p.store.Notes, "\r\x1b[K")
	}
	p.drawn = false
}
