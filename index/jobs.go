package index

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// The job table and its keys.
const (
	jobTable = "jobs"
	keyJob   = 'j' // job → its latest event's number and version, then its queue key if it has one
	keyQueue = 'q' // inverted priority, time, number, job → that version
)

func init() {
	indexers = append(indexers, refs.Indexer{Name: jobTable, Version: 1, Eager: true, Index: indexJobs})
}

// A JobEvent is the latest event of a job, which holds its whole state.
type JobEvent struct {
	Version object.Record
	*object.Event
}

func indexJobs(tx *refs.Tx, changes []refs.Change) error {
	for _, change := range changes {
		if change.Kind != object.KindEvent || len(change.After) == 0 {
			continue
		}
		event, err := object.Load[*object.Event](tx, change.After[0].Body)
		if object.HasCode(err, object.CodeMissingObject) || err == nil && event.Job == nil {
			continue
		} else if err != nil {
			return err
		}
		if err := indexJob(tx.WriteIndex(jobTable), JobEvent{change.After[0], event}); err != nil {
			return err
		}
	}
	return nil
}

// indexJob keeps the event with the highest number, so that their order of arrival does not matter.
func indexJob(table refs.TableWriter, event JobEvent) error {
	const queueKeyAt = 8 + object.CIDSize
	key := append([]byte{keyJob}, event.Job.ID[:]...)
	known, found, err := table.Get(key)
	if err != nil || found && binary.BigEndian.Uint64(known) > uint64(event.Number) {
		return err
	}
	if len(known) > queueKeyAt {
		if err := table.Delete(known[queueKeyAt:]); err != nil {
			return err
		}
	}
	var queueKey []byte
	if !event.Job.State.Final() {
		queueKey = []byte{keyQueue}
		for _, part := range []uint64{^uint64(event.Job.Priority), uint64(event.Version.Time), uint64(event.Number)} {
			queueKey = binary.BigEndian.AppendUint64(queueKey, part)
		}
		queueKey = append(queueKey, event.Job.ID[:]...)
		if err := table.Set(queueKey, event.Version.CID.Bytes()); err != nil {
			return err
		}
	}
	return table.Set(key, slices.Concat(binary.BigEndian.AppendUint64(nil, uint64(event.Number)), event.Version.CID.Bytes(), queueKey))
}

// Queue yields the unfinished jobs: the highest priority first, then the oldest.
// It includes jobs that were fetched from other stores, which are not this one's to run.
func (v View) Queue() iter.Seq2[JobEvent, error] { return v.jobEvents([]byte{keyQueue}, 0) }

// Jobs yields each job whose ID starts with these bytes, by ID.
func (v View) Jobs(prefix []byte) iter.Seq2[JobEvent, error] {
	return v.jobEvents(append([]byte{keyJob}, prefix...), 8)
}

func (v View) jobEvents(prefix []byte, versionAt int) iter.Seq2[JobEvent, error] {
	return func(yield func(JobEvent, error) bool) {
		for row, err := range v.Index(jobTable).Scan(prefix) {
			var event JobEvent
			if err == nil {
				event, err = v.jobEvent(row.Value[versionAt:][:object.CIDSize])
			}
			if !object.HasCode(err, object.CodeMissingObject) && !yield(event, err) {
				return
			}
		}
	}
}

func (v View) jobEvent(version []byte) (event JobEvent, err error) {
	c, err := object.CIDFromBytes(version)
	if err != nil {
		return event, err
	}
	if event.Version, err = object.LoadRecord(v, c); err != nil {
		return event, err
	}
	event.Event, err = object.Load[*object.Event](v, event.Version.Body)
	return event, err
}
