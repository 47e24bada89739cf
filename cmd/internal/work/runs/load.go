package runs

import (
	"encoding/json"
	"time"

	"github.com/mathclaim/mcl/object"
)

// A Load counts the work in hand.
type Load struct {
	Queued  int `json:"queued"`
	Running int `json:"running"`
	Blocked int `json:"blocked"`
	// Stalled jobs were taken by a process that has died.
	Stalled int `json:"stalled"`
	Leases  int `json:"leases"`
	// StaleLeases have run out or lost their agent. They hold no one up.
	StaleLeases int `json:"stale_leases"`
}

// Load reads the queue and the leases.
func (s *Service) Load() (load Load, err error) {
	counters := map[object.JobState]*int{object.JobQueued: &load.Queued, object.JobRunning: &load.Running, object.JobBlocked: &load.Blocked, object.JobLeased: &load.Stalled}
	for event, err := range ledger(s.View).Queue() {
		if err != nil {
			return load, err
		}
		job, err := viewJob(s, event)
		if err != nil {
			return load, err
		}
		*counters[job.State]++
	}
	for row, err := range s.View.Local(leaseTable).Scan(nil) {
		var held lease
		if err == nil {
			err = json.Unmarshal(row.Value, &held)
		}
		switch {
		case err != nil:
			return load, err
		case held.live(s):
			load.Leases++
		case time.Since(held.Expires) < staleNews:
			// A claim that the kernel has settled some other way is waiting for no one.
			if status, err := s.Status(object.EntityID(row.Key)); err == nil && !status.Verification.Checked() {
				load.StaleLeases++
			}
		}
	}
	return load, nil
}

// staleNews is how long a lapsed lease is worth mentioning.
const staleNews = 24 * time.Hour
