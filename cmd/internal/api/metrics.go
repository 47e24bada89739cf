package api

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/mathclaim/mcl/object"
)

// metrics are counters, kept by their name and then their labels.
type metrics struct {
	mu     sync.Mutex
	counts map[string]map[string]float64
}

const (
	requestsTotal = "mcl_requests_total"
	verdictsTotal = "mcl_verdicts_total"
	snippetsTotal = "mcl_snippets_total"
	cpuTotal      = "mcl_proof_cpu_seconds_total"
)

func (m *metrics) add(name, labels string, amount float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.counts == nil {
		m.counts = map[string]map[string]float64{requestsTotal: {}, verdictsTotal: {}, snippetsTotal: {}, cpuTotal: {}}
	}
	m.counts[name][labels] += amount
}

func (m *metrics) countRequest(route string, status int) {
	m.add(requestsTotal, fmt.Sprintf(`{route=%q,status="%d"}`, route, status), 1)
}

func (m *metrics) countVerdict(verdict object.Outcome, cpuSeconds float64) {
	m.add(verdictsTotal, fmt.Sprintf(`{verdict=%q}`, verdict), 1)
	m.add(cpuTotal, "", cpuSeconds)
}

func (m *metrics) countSnippet(valid bool) {
	m.add(snippetsTotal, fmt.Sprintf(`{valid="%t"}`, valid), 1)
}

// report is in Prometheus's text format.
func (s *service) report() []byte {
	var text bytes.Buffer
	write := func(name, kind, help string, values map[string]float64) {
		fmt.Fprintf(&text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
		for _, labels := range slices.Sorted(maps.Keys(values)) {
			fmt.Fprintf(&text, "%s%s %s\n", name, labels, strconv.FormatFloat(values[labels], 'f', -1, 64))
		}
	}
	gauge := func(name, help string, value int) { write(name, "gauge", help, map[string]float64{"": float64(value)}) }
	gauge("mcl_queue_length", "Proofs that are waiting or in hand.", s.queue.length())
	gauge("mcl_queue_limit", "The most proofs that the queue holds.", s.queue.limit)
	gauge("mcl_jobs", "How many proofs Lean works on at once.", s.jobs)
	s.metrics.mu.Lock()
	defer s.metrics.mu.Unlock()
	write(requestsTotal, "counter", "Requests that have ended.", s.metrics.counts[requestsTotal])
	write(verdictsTotal, "counter", "Lines of /v1/check that were answered.", s.metrics.counts[verdictsTotal])
	write(snippetsTotal, "counter", "Snippets of Kimina's routes that were answered.", s.metrics.counts[snippetsTotal])
	write(cpuTotal, "counter", "Processor time that the proofs of /v1/check took.", s.metrics.counts[cpuTotal])
	return text.Bytes()
}
