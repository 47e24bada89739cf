package check

import (
	"sync/atomic"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A directory finds constants by name. One goroutine may add to it while any
// number read, and none of them waits.
type directory [pageSize]atomic.Pointer[[pageSize]atomic.Pointer[constant]]

// A store has at most pageSize² names.
const pageSize = 1 << 14

func (d *directory) get(name term.Name) *constant {
	if page := d[name/pageSize].Load(); page != nil {
		return page[name%pageSize].Load()
	}
	return nil
}

func (d *directory) set(c *constant) {
	page := &d[c.Name/pageSize]
	if page.Load() == nil {
		page.Store(new([pageSize]atomic.Pointer[constant]))
	}
	page.Load()[c.Name%pageSize].Store(c)
}
