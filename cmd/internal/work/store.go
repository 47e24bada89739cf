// Package work holds what the services below it share: a caller's hold on a
// store, and the writer that turns bodies into versions.
//
// A service is what a command does, apart from its flags and its printing. It
// knows nothing of the registry, and can be called from a test in the same process.
package work

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// A Caller is who asks for some work, and on what terms. It crosses the daemon's socket.
type Caller struct {
	// Dir is the absolute folder that the command runs in.
	Dir string
	// Environ is the caller's environment. The daemon's own may be older.
	Environ []string
	Actor   object.Actor
	// Agent is set for a call over MCP.
	Agent bool
	// Client tells one MCP connection from another.
	Client string
	// Patience, if set, is the longest that the caller will wait for a job.
	Patience time.Duration
	// Interactive means that notes go to a terminal, so progress can be redrawn.
	Interactive bool

	Run, Expect, IdempotencyKey string
	DryRun                      bool
}

// Getenv returns one of the caller's environment variables.
func (c *Caller) Getenv(name string) string {
	for _, entry := range slices.Backward(c.Environ) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// A Store is one caller's hold on a store: what they may see, what they trust,
// and how they write. Until it is attached, it has the default policy and no view.
type Store struct {
	Caller
	// Operation names the work, and keeps the IDs that it derives from an idempotency key apart from another's.
	Operation string
	// Notes takes progress and remarks.
	Notes io.Writer
	Trail *Trail

	// Root is the store that Dir is in, or "" if there is none.
	Root   workspace.Root
	Config workspace.Config
	Policy verify.Policy
	// View hides every restricted body from an agent, so no service tests for that.
	View      index.View
	Workspace *workspace.Workspace
	// Alone means that nothing else in this process uses the store.
	Alone bool

	expectChecked bool
	entitiesMade  int
}

// NewStore returns a store that is not attached yet.
func NewStore(caller Caller, notes io.Writer) *Store {
	return &Store{Caller: caller, Notes: notes, Trail: &Trail{}, Policy: verify.DefaultPolicy()}
}

// Attach gives the caller an open store, under its policy.
func (s *Store) Attach(open *workspace.Workspace) (err error) {
	if s.Agent {
		if err := open.Store.EnsureIndexes(); err != nil {
			return err
		}
	}
	s.Root, s.Workspace, s.View = open.Root, open, s.viewOf(open.Store.Reader)
	s.Policy, err = s.Root.Policy()
	return err
}

// viewOf is the one door through which a caller reads.
func (s *Store) viewOf(reader *refs.Reader) index.View {
	if s.Agent {
		reader = index.View{Reader: reader}.ForAgent().Hiding(func(shown object.Block) error {
			if object.KindOf(shown) != object.KindVersion {
				s.Trail.drawOn(shown.CID)
			}
			return nil
		})
	}
	return index.View{Reader: reader}
}

// Unveiled returns the same hold with nothing hidden, for work that must cover what is restricted and shows none of it.
func (s *Store) Unveiled() *Store {
	if !s.Agent {
		return s
	}
	whole := *s
	whole.Agent, whole.View, whole.Trail = false, index.View{Reader: s.View.Reader.Whole()}, &Trail{}
	return &whole
}

// As returns another caller's hold on the same store.
func (s *Store) As(caller Caller) (*Store, error) {
	other := NewStore(caller, s.Notes)
	other.Operation, other.Config = s.Operation, s.Config
	return other, other.Attach(s.Workspace)
}

// lendAfter spares a quick wait the cost of closing the store and opening it again.
const lendAfter = 100 * time.Millisecond

// Away waits for something outside the store, such as a network, and lets other commands have the store meanwhile.
// No iterator may be open, and wait must not use the store.
func (s *Store) Away(ctx context.Context, wait func() error) (err error) {
	if !s.Alone {
		return wait()
	}
	done := make(chan struct{})
	go func() { defer close(done); err = wait() }()
	select {
	case <-done:
	case <-time.After(lendAfter):
		if lost := s.Workspace.Store.Lend(ctx, done); lost != nil {
			return lost
		}
	}
	return err
}

// Snapshot calls read with a view that no write changes meanwhile.
func (s *Store) Snapshot(read func(index.View) error) error {
	return s.Workspace.Store.View(func(snapshot *refs.Reader) error { return read(s.viewOf(snapshot)) })
}

// Ask puts a question to a snapshot of the store, outside any write.
func Ask[Out any](s *Store, question func(query.Engine) (Out, error)) (out Out, err error) {
	if err := s.Workspace.Store.EnsureIndexes(); err != nil {
		return out, err
	}
	err = s.Snapshot(func(view index.View) (err error) {
		out, err = question(query.Engine{View: view, Policy: s.Policy, Restricted: !s.Agent})
		return err
	})
	return out, err
}

// Notef tells the user something beside the result.
func (s *Store) Notef(format string, args ...any) {
	_, _ = fmt.Fprintln(s.Notes, text.Sanitize(fmt.Sprintf(format, args...)))
}

// Head returns the current version of the entity that word names.
func (s *Store) Head(word string, kinds ...object.Kind) (object.Record, error) {
	head, err := HeadIn(s.View, word, kinds...)
	s.Trail.note(head)
	return head, err
}

// HeadIn is [Store.Head] for any view, such as a [Writer]'s.
func HeadIn(view index.View, word string, kinds ...object.Kind) (object.Record, error) {
	id, err := view.ResolveEntity(word, kinds...)
	if err != nil {
		return object.Record{}, err
	}
	return object.Head(view, id)
}

// Status derives a claim's status under the store's policy.
func (s *Store) Status(claim object.EntityID) (verify.Status, error) {
	return verify.Assess(s.View, s.Policy, claim)
}

// NearestPolicy lets work that needs no store follow the policy of the one that it runs in.
func (s *Store) NearestPolicy() (verify.Policy, error) {
	if s.Root == "" {
		return verify.DefaultPolicy(), nil
	}
	return s.Root.Policy()
}

// ChangePolicy edits the store's policy. No agent may.
func (s *Store) ChangePolicy(change func(*verify.Policy) error) error {
	if s.Agent {
		return object.Errorf(object.BadInput, CodeNotForAgents, "an agent cannot change trust or policy").WithRemedy("ask the store's owner")
	}
	policy, err := s.Workspace.ChangePolicy(s.DryRun, change)
	if err == nil {
		s.Policy = policy
	}
	return err
}

// ReplyTable is the local table that maps idempotency keys to their replies.
const ReplyTable = "replies"

// DerivedTable is the local table of what is derived from declarations: their outlines, and the kernels' receipts.
const DerivedTable = "declarations"
