package porcelain

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

const maxIdempotencyKey = 200

type remembered struct {
	Request [sha256.Size]byte
	Reply   Reply
	// ForAgent is set if the reply was made through an agent's view, from these Sources.
	ForAgent bool
	Sources  []object.CID
	// Time is absent from a reply that an older mcl kept.
	Time object.Time
}

// keepReplies is how long a key is remembered at least.
const keepReplies = 30 * 24 * time.Hour

// forgetOld looks at the few replies after the last that it looked at, so the table never outgrows what is kept by much.
func forgetOld(tx *refs.Tx, now time.Time) error {
	const few = 4
	cursors, table := tx.WriteLocal(work.ReplyTable+"-swept"), tx.WriteLocal(work.ReplyTable)
	from, _, err := cursors.Get(nil)
	if err != nil {
		return err
	}
	var rows []refs.Row
	for row, err := range table.ScanFrom(nil, from) {
		if err != nil {
			return err
		}
		if rows = append(rows, refs.Row{Key: bytes.Clone(row.Key), Value: bytes.Clone(row.Value)}); len(rows) > few {
			break
		}
	}
	if from = nil; len(rows) > few {
		rows, from = rows[:few], rows[few].Key
	}
	for _, row := range rows {
		var old remembered
		if unread := json.Unmarshal(row.Value, &old); unread == nil && old.Time == 0 {
			old.Time = object.TimeOf(now)
			stamped, _ := work.MarshalJSON(old) // It has just been read.
			err = cmp.Or(err, table.Set(row.Key, stamped))
		} else if old.Time < object.TimeOf(now.Add(-keepReplies)) {
			err = cmp.Or(err, table.Delete(row.Key))
		}
	}
	return cmp.Or(err, cursors.Set(nil, from))
}

// keysInUse maps each key whose call is under way to a channel that closes when it ends.
var keysInUse sync.Map

// takeTurn makes two calls with one key take turns. No other call waits, since one may run Lean for minutes.
func takeTurn(key string) (done func()) {
	ended := make(chan struct{})
	for {
		other, taken := keysInUse.LoadOrStore(key, ended)
		if !taken {
			return func() { keysInUse.Delete(key); close(ended) }
		}
		<-other.(chan struct{})
	}
}

// once runs a write the first time its key is seen, and repeats its reply afterwards.
// After a crash before the reply is saved the write runs again, and changes
// nothing, since its entity IDs derive from the key.
func (s *Session) once(request Request, run func() (any, error)) (Reply, error) {
	key := []byte(s.IdempotencyKey)
	if len(key) > maxIdempotencyKey || object.CheckName(s.IdempotencyKey) != nil {
		return Reply{}, object.Invalidf("an idempotency key is one line of at most %d bytes", maxIdempotencyKey).WithRemedy("use a UUID")
	}
	defer takeTurn(s.IdempotencyKey)()

	record := remembered{Request: sha256.Sum256(append([]byte(request.Action+"\x00"), request.Input...))}
	stored, found, err := s.View.Local(work.ReplyTable).Get(key)
	if err != nil {
		return Reply{}, err
	}
	if found {
		return s.repeat(stored, record.Request)
	}
	out, err := run()
	if err != nil {
		return Reply{}, err
	}
	if record.Reply, err = s.render(out, true, true); err != nil || record.Reply.Exit == int(object.Unknown) {
		return s.asAsked(record.Reply), err // "could not tell" deserves another try
	}
	record.ForAgent, record.Sources, record.Time = s.Agent, s.Trail.Sources(), object.TimeOf(time.Now())
	if stored, err = work.MarshalJSON(record); err != nil {
		return Reply{}, err
	}
	err = s.Workspace.Store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) error {
		return cmp.Or(forgetOld(tx, time.Now()), tx.WriteLocal(work.ReplyTable).Set(key, stored))
	})
	return s.asAsked(record.Reply), err
}

func (s *Session) repeat(stored []byte, request [sha256.Size]byte) (Reply, error) {
	var earlier remembered
	if err := json.Unmarshal(stored, &earlier); err != nil {
		return Reply{}, err
	}
	if earlier.Request != request || s.Agent && !earlier.ForAgent {
		return Reply{}, object.Errorf(object.No, work.CodeIdempotencyConflict, "the key %q was used for a different request", s.IdempotencyKey).
			WithRemedy("use a new key for a new request")
	}
	if s.Agent {
		if may, err := s.MayRepeat(earlier.Sources); err != nil || !may {
			return Reply{}, cmp.Or(err, fmt.Errorf("the request was carried out, but what its answer draws on %w", index.ErrRestricted))
		}
	}
	return s.asAsked(earlier.Reply), nil
}

func (s *Session) asAsked(reply Reply) Reply {
	if s.JSON {
		reply.Text = ""
	} else {
		reply.JSON = nil
	}
	return reply
}
