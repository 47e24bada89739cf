// Package backups makes checked copies of a store: to keep, to restore, to migrate and to repair.
package backups

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// A Copied is a copy of a store that passes fsck.
type Copied struct {
	Path    string `json:"path"`
	Objects int    `json:"objects"`
	// Replaced is where the store that was there has been moved.
	Replaced string `json:"replaced,omitempty"`
}

var errDryRun = errors.New("dry run")

// assemble builds a store in dir and checks it, and keeps it only if it is sound.
func assemble(ctx context.Context, s *work.Store, dir string, fill func(draft workspace.Root) error) (objects int, err error) {
	_, absent := os.Stat(dir)
	_, err = workspace.Assemble(dir, func(draft workspace.Root) (err error) {
		if err := fill(draft); err != nil {
			return err
		}
		if objects, err = checkAt(ctx, draft); err == nil && s.DryRun {
			return errDryRun
		}
		return err
	})
	if err != nil && absent != nil {
		_ = os.Remove(dir)
	}
	if errors.Is(err, errDryRun) {
		return objects, nil
	}
	return objects, err
}

// checkAt runs fsck on a store that is not open, and counts its objects.
func checkAt(ctx context.Context, root workspace.Root) (int, error) {
	if _, err := root.Policy(); err != nil {
		return 0, err
	}
	store, err := refs.Open(root.Path("db"), refs.Options{ReadOnly: true})
	if err != nil {
		return 0, err
	}
	defer func() { _ = store.Close() }()
	if err := store.CheckTables(ctx); err != nil {
		return 0, err
	}
	found, err := packs.CheckStore(ctx, store.Reader, nil)
	if err != nil {
		return 0, err
	}
	return found.Objects, found.Err()
}

// checkpointRoom is plenty for the links and the small files of a checkpoint, and for the flush before it.
const checkpointRoom = 64 << 20

// Backup copies the store into dir while it is in use.
func Backup(ctx context.Context, s *work.Store, dir string) (out Copied, err error) {
	out.Path = dir
	out.Objects, err = assemble(ctx, s, out.Path, func(draft workspace.Root) error {
		if s.Workspace.ReadOnly {
			return copyStore(s.Root, s.Root.Path("db"), draft) // No one can be writing it.
		}
		// A checkpoint shares its files with the store, and so their damage. The backup gets copies.
		roomy := s.Root
		if free, err := s.Workspace.Store.FreeSpace(); err == nil && free < checkpointRoom {
			roomy = draft
		}
		return roomy.WithScratch(func(scratch string) error {
			if err := s.Workspace.Store.Checkpoint(filepath.Join(scratch, "db")); err != nil {
				return err
			}
			return copyStore(s.Root, filepath.Join(scratch, "db"), draft)
		})
	})
	if err == nil && !s.DryRun {
		err = copyConfig(string(s.Root), out.Path)
	}
	return out, err
}

// copyStore copies a store's keys and settings, with the database in db.
func copyStore(from workspace.Root, db string, to workspace.Root) error {
	return cmp.Or(copySettings(from, to), copyTree(db, to.Path("db")))
}

// copySettings leaves the copy to start a journal of its own when it is first written.
func copySettings(from, to workspace.Root) error {
	if _, err := from.Policy(); err != nil {
		return err // It names the file that the user can mend, and not its copy.
	}
	for _, name := range []string{"format", "policy.toml", "keys", workspace.ProjectPolicyFile} {
		if err := copyTree(from.Path(name), to.Path(name)); err != nil && (name != workspace.ProjectPolicyFile || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	return cmp.Or(to.ForgetJournal(), workspace.WriteFile(to.Path(".gitignore"), []byte("*\n"), 0o644))
}

// copyConfig never overwrites an mcl.toml, which the user may keep in git.
func copyConfig(from, to string) error {
	from, to = filepath.Join(from, "mcl.toml"), filepath.Join(to, "mcl.toml")
	_, absent := os.Stat(from)
	if _, free := os.Stat(to); absent == nil && free != nil {
		return copyTree(from, to)
	}
	return nil
}

func copyTree(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := to + path[len(from):]
		if entry.IsDir() {
			return os.MkdirAll(target, 0o700)
		} else if entry.Name() == "LOCK" {
			return nil // To close any handle on it would drop this process's lock.
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		return workspace.CopyFile(target, file)
	})
}

// Restore makes a store in dir, or here, from a backup. One that is there already is moved aside if moveAside is set.
func Restore(ctx context.Context, s *work.Store, near work.Neighbours, source workspace.Root, dir string, moveAside bool) (out Copied, err error) {
	if !source.Exists() {
		return out, object.Errorf(object.BadInput, work.CodeBadPath, "%s holds no backup", source).WithRemedy("name the folder that you gave to `mcl backup`")
	}
	if _, err := source.Format(); err != nil {
		return out, err
	}
	out.Path = cmp.Or(dir, string(s.Root), s.Dir)
	fill := func(draft workspace.Root) error { return copyStore(source, source.Path("db"), draft) }
	switch _, absent := os.Stat(workspace.Root(out.Path).Path()); {
	case absent != nil:
		out.Objects, err = assemble(ctx, s, out.Path, fill)
	case moveAside:
		out.Objects, out.Replaced, err = replace(ctx, s, near, workspace.Root(out.Path), "replaced", fill)
	default:
		err = object.Errorf(object.BadInput, workspace.CodeStoreExists, "there is a store in %s", out.Path).WithRemedy("add --replace to move it aside, or name another folder")
	}
	if err == nil && !s.DryRun {
		err = copyConfig(string(source), out.Path)
	}
	return out, err
}

// replace builds and checks a new store beside an old one, then swaps them.
// The old one is kept, as a store of its own, in the folder that it returns.
func replace(ctx context.Context, s *work.Store, near work.Neighbours, root workspace.Root, why string, fill func(workspace.Root) error) (objects int, aside string, err error) {
	if err := vacate(ctx, near, root); err != nil {
		return 0, "", err
	}
	aside, err = os.MkdirTemp(string(root), workspace.DirName+"-"+why+"-"+time.Now().Format("20060102")+"-")
	if err != nil {
		return 0, "", err
	}
	if objects, err = assemble(ctx, s, aside, fill); err == nil && !s.DryRun {
		err = vacate(ctx, near, root)
	}
	if err != nil || s.DryRun {
		return objects, "", errors.Join(err, os.RemoveAll(aside))
	}
	if err := swap(root.Path(), workspace.Root(aside).Path()); err != nil {
		return objects, aside, err
	}
	// One that was killed left a folder that is named like this one, and holds no store.
	others, _ := os.ReadDir(string(root))
	for _, other := range others {
		if dir := filepath.Join(string(root), other.Name()); strings.HasPrefix(other.Name(), workspace.DirName+"-"+why+"-") {
			workspace.RemoveDrafts(dir)
			_ = os.Remove(dir) // only if it is empty
		}
	}
	return objects, aside, nil
}

// swapInSteps leaves a moment in which there is no folder at live.
func swapInSteps(live, other string) error {
	next := other + "-next"
	if err := os.Rename(other, next); err != nil {
		return err
	}
	if err := os.Rename(live, other); err != nil {
		return err
	}
	if err := os.Rename(next, live); err != nil {
		return errors.Join(err, os.Rename(other, live))
	}
	return nil
}

// vacate stops the store's daemon, and fails if any other process has the store.
func vacate(ctx context.Context, near work.Neighbours, root workspace.Root) error {
	resolved, err := filepath.EvalSymlinks(string(root))
	if err != nil {
		return err
	}
	if err := near.StopDaemon(ctx, workspace.Root(resolved)); err != nil {
		return err
	}
	switch store, err := refs.Open(root.Path("db"), refs.Options{ReadOnly: true}); {
	case err == nil:
		return store.Close()
	case object.HasCode(err, refs.CodeLocked):
		return err
	}
	return nil // it is damaged, so no one has it
}
