package runs

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/object"
)

// sum stops at the largest number, so that no report of cost can wrap around to a credit.
func sum(a, b int64) int64 { return a + min(max(b, 0), math.MaxInt64-a) }

func plus(a, b object.Budget) object.Budget {
	return object.Budget{Steps: sum(a.Steps, b.Steps), Milliseconds: sum(a.Milliseconds, b.Milliseconds), Cost: sum(a.Cost, b.Cost)}
}

// extended returns limits that leave the grant to spend. What it leaves out stays as it was.
func extended(limit, spent, grant object.Budget) object.Budget {
	each := func(limit, spent, grant int64) int64 {
		if grant == 0 {
			return limit
		}
		return sum(spent, grant)
	}
	return object.Budget{
		Steps:        each(limit.Steps, spent.Steps, grant.Steps),
		Milliseconds: each(limit.Milliseconds, spent.Milliseconds, grant.Milliseconds),
		Cost:         each(limit.Cost, spent.Cost, grant.Cost),
	}
}

// exhausted names the limit that this much work reaches, if any.
func exhausted(limit, spent object.Budget) string {
	switch {
	case limit.Steps > 0 && spent.Steps >= limit.Steps:
		return "steps"
	case limit.Milliseconds > 0 && spent.Milliseconds >= limit.Milliseconds:
		return "time"
	case limit.Cost > 0 && spent.Cost >= limit.Cost:
		return "cost"
	}
	return ""
}

// committed is what has been spent, with what the queued steps ask for.
func (h *history) committed() object.Budget {
	total := h.spent
	for _, job := range h.pending() {
		total = plus(total, h.request(job).Amount)
	}
	return total
}

func (h *history) remaining() string { return Remaining(h.budget, h.committed()) }

// Remaining says in words what is left of each limit.
func Remaining(limit, used object.Budget) string {
	var parts []string
	if limit.Steps > 0 {
		parts = append(parts, text.Count(max(0, limit.Steps-used.Steps), "step"))
	}
	if limit.Milliseconds > 0 {
		parts = append(parts, (time.Duration(max(0, limit.Milliseconds-used.Milliseconds)) * time.Millisecond).Round(time.Second).String())
	}
	if limit.Cost > 0 {
		parts = append(parts, fmt.Sprintf("a cost of %d", max(0, limit.Cost-used.Cost)))
	}
	return cmp.Or(strings.Join(parts, ", "), "no limit")
}

// thinking is the time since the run last answered. Waiting in the queue is not the agent's time.
func (h *history) thinking(now time.Time) int64 {
	last := h.head.Time
	if len(h.events) > 0 {
		last = h.events[len(h.events)-1].version.Time
	}
	if len(h.pending()) > 0 {
		return 0
	}
	return min(max(now.Sub(last.UTC()), 0), defaultTerm).Milliseconds()
}
