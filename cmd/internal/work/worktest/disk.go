package worktest

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

// Neighbours is the [work.Neighbours] of a machine with no daemon, where this process holds these stores.
type Neighbours []*work.Store

// Visit implements [work.Neighbours].
func (held Neighbours) Visit(_ context.Context, caller work.Caller, use func(*work.Store) error) error {
	root := Must(workspace.Find(caller.Dir))
	for _, s := range held {
		if s.Root == root {
			return use(attach(s.Workspace, caller))
		}
	}
	open, err := workspace.Open(root, false)
	if err != nil {
		return err
	}
	return errors.Join(use(attach(open, caller)), open.Close())
}

// StopDaemon implements [work.Neighbours].
func (Neighbours) StopDaemon(context.Context, workspace.Root) error { return nil }

// Holding lists the files under dir that have these words, and looks inside packs.
func Holding(dir, words string) (found []string) {
	Check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, _ := os.ReadFile(path) // the database may have just dropped it
		if r, err := pack.NewReader(bytes.NewReader(content), int64(len(content))); err == nil {
			Check(r.Each(context.Background(), func(b object.Block) error { content = append(content, b.Data...); return nil }))
		}
		if bytes.Contains(content, []byte(words)) {
			found = append(found, path)
		}
		return nil
	}))
	return found
}

// Stores reports whether any block of a store has these words.
func Stores(s *work.Store, words string) bool {
	for block, err := range s.View.Blocks() {
		if bytes.Contains(Must(block, err).Data, []byte(words)) {
			return true
		}
	}
	return false
}

// Reopen closes a store, calls meanwhile, and opens it again as the next command would.
func Reopen(s *work.Store, meanwhile ...func()) {
	Check(s.Workspace.Close())
	for _, act := range meanwhile {
		act()
	}
	s.Workspace.Store = Must(workspace.Open(s.Root, false)).Store
	Check(s.Attach(s.Workspace))
}
