package refs

import (
	"cmp"
	"time"
)

// settle lets Pebble finish the merging that large writes have left it, for up to a tenth of the time that the
// store was open. Closing waits for the merge in hand, so otherwise each of the next short commands would pay for one.
func (s *Store) settle() {
	const fromBytes = 16 << 20
	if s.options.ReadOnly || s.Err() != nil || s.db.Metrics().Total().TableBytesIn < fromBytes {
		return
	}
	end := time.Now().Add(cmp.Or(s.options.settleFor, min(s.db.Metrics().Uptime/10, 10*time.Second)))
	_ = s.health.await(func() error { // Closing reports a fault.
		err := s.flush()
		// None is in hand for a moment between two merges.
		for idle := 0; err == nil && idle < 3 && time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
			if idle++; s.db.Metrics().Compact.NumInProgress > 0 {
				idle = 0
			}
		}
		return err
	})
}

// flush moves what was written from the log into tables. Those are checksummed
// throughout, while damage at the end of the log looks like a crash and silently drops writes.
func (s *Store) flush() error {
	if !s.written.Swap(false) || s.anchor != nil && s.anchor.isDeleted() {
		return nil
	}
	return s.db.Flush()
}
