package remotes

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mathclaim/mcl/cmd/internal/presence"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/transport"
)

// releasePrefix names a release's whole pack on a remote.
const releasePrefix = "refs/releases/"

// A memory is what a store knows of a remote from its last visit.
type memory struct {
	Marks []transport.Mark `json:"marks"`
	// Shared holds, by journal, entries that both sides have. The remote's own
	// heads may be past what this store has seen.
	Shared map[string][]object.CID `json:"shared"`
}

// A visit is one connection to a remote.
type visit struct {
	*transport.Remote
	store    *work.Store
	remote   Remote
	state    *transport.State
	memory   memory
	progress *work.Progress
	moved    int64
	// rewound is set if the remote lacks a push that it had at the last visit.
	rewound bool
}

func transportOptions(ctx context.Context, s *work.Store, moved func(int64)) transport.Options {
	return transport.Options{Progress: moved, SSH: strings.Fields(s.Getenv("MCL_SSH_COMMAND")), Wait: func(operation func() error) error { return s.Away(ctx, operation) }}
}

// takeTurn keeps a store's transfers apart, though each lends the store while it waits. A push
// could otherwise send what a takedown has just erased, and two fetches would share their downloads.
func takeTurn(ctx context.Context, s *work.Store) (done func(), err error) {
	socket, err := presence.SocketPath(s.Root)
	if s.Alone = s.Alone && err == nil; !s.Alone {
		return func() {}, nil // It keeps the store, which is turn enough.
	}
	var lock *os.File
	err = s.Away(ctx, func() (err error) {
		for ; err == nil; time.Sleep(20 * time.Millisecond) {
			if lock, err = presence.Lock(socket + ".transfer"); lock != nil {
				return nil
			}
			err = cmp.Or(err, ctx.Err())
		}
		return err
	})
	return func() { _, _ = os.Remove(lock.Name()), lock.Close() }, err
}

func connect(ctx context.Context, s *work.Store, r Remote) (*visit, error) {
	v := &visit{store: s, remote: r, progress: s.Progress("bytes transferred", 0)}
	var err error
	if v.Remote, err = transport.Dial(ctx, r.URL, transportOptions(ctx, s, v.count)); err != nil {
		return nil, err
	}
	if err := v.readState(ctx); err != nil {
		return nil, errors.Join(err, v.Close())
	}
	return v, nil
}

func (v *visit) count(bytes int64) {
	v.moved += bytes
	v.progress.Add(bytes)
}

func (v *visit) end() {
	v.progress.Done()
	_ = v.Close() // everything was acknowledged, or its failure reported
}

func (v *visit) readState(ctx context.Context) (err error) {
	if v.store.Workspace != nil {
		if v.memory, _, err = work.ReadLocal[memory](v.store.View, memoryTable, []byte(v.remote.URL)); err != nil {
			return err
		}
	}
	// A listing made during someone's push can miss both the old head and the new.
	for range 2 {
		if v.state, err = v.State(ctx); err != nil {
			return err
		}
		kept, err := v.Keeps(ctx, v.state, v.memory.Marks)
		if err != nil {
			return err
		}
		if v.rewound = !kept; kept {
			break
		}
	}
	if v.rewound || v.memory.Shared == nil {
		v.memory.Shared = map[string][]object.CID{}
	}
	return nil
}

// remember records the remote's state, and that both sides have these heads.
func (v *visit) remember(shared []object.JournalHead) error {
	for _, head := range shared {
		delete(v.memory.Shared, head.Journal)
	}
	for _, head := range shared {
		v.memory.Shared[head.Journal] = append(v.memory.Shared[head.Journal], head.Entry.CID)
	}
	if v.memory.Marks = v.state.Marks(); v.store.Workspace.ReadOnly {
		return nil // The next push only sends more.
	}
	return v.store.SaveLocal(memoryTable, []byte(v.remote.URL), v.memory)
}

// Refspecs are the globs that choose what travels.
type refspecs []string

func parseRefspecs(globs []string) (refspecs, error) {
	if len(globs) == 0 {
		return refspecs{refs.JournalPrefix + "**", refs.TagPrefix + "**"}, nil
	}
	var parsed refspecs
	for _, glob := range globs {
		glob = "refs/" + strings.TrimPrefix(glob, "refs/")
		// As in git, a final star reaches below its folder.
		if strings.HasSuffix(glob, "/*") {
			glob += "*"
		}
		family, _, _ := strings.Cut(strings.TrimPrefix(glob, "refs/"), "/")
		travels := slices.ContainsFunc([]string{"journals", "tags", "user", "releases"}, func(name string) bool {
			return doublestar.MatchUnvalidated(family, name)
		})
		if !doublestar.ValidatePattern(glob) || !travels {
			return nil, object.Invalidf("%q is not a glob over refs that travel", glob).
				WithRemedy("match refs/journals/, refs/tags/, refs/user/ or refs/releases/; to share some claims only, build a release")
		}
		parsed = append(parsed, glob)
	}
	return parsed, nil
}

func (r refspecs) match(name string) bool {
	return slices.ContainsFunc(r, func(glob string) bool { return glob == name || doublestar.MatchUnvalidated(glob, name) })
}

func nothingMatches(globs []string, where string) error {
	return object.Errorf(object.BadInput, object.CodeNotFound, "no ref %s matches %s", where, strings.Join(globs, " ")).
		WithRemedy("check the glob, or leave it out for every journal and tag")
}
