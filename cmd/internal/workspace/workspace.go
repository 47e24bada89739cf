// Package workspace manages a store's folder, .mcl: its database, keys and
// policy, and the optional mcl.toml beside it.
package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

// Format is the version of the store's layout that this release writes.
const Format = 2

// DirName is the name of a store's folder.
const DirName = ".mcl"

const (
	// CodeNoStore means that the folder is in no store.
	CodeNoStore = "no_store"
	// CodeStoreExists means that a store is in the way of a new one.
	CodeStoreExists = "store_exists"
	// codeNewerStore means that a later mcl wrote the store.
	codeNewerStore = "newer_store"
)

// A Root is the absolute path of a folder that holds a store.
type Root string

// Path returns the path of a file within the store's own folder.
func (r Root) Path(parts ...string) string {
	return filepath.Join(append([]string{string(r), DirName}, parts...)...)
}

// Exists reports whether there is a store here, even one that is damaged or may not be read.
func (r Root) Exists() bool {
	if _, err := os.Stat(r.Path()); err != nil {
		return false
	}
	return slices.ContainsFunc([]string{"format", "db"}, func(name string) bool {
		_, err := os.Stat(r.Path(name))
		return err == nil || errors.Is(err, fs.ErrPermission)
	})
}

// Find returns the store that dir, an absolute path, is in.
func Find(dir string) (Root, error) {
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Stat(Root(at).Path("format")); errors.Is(err, fs.ErrPermission) {
			return "", err
		} else if Root(at).Exists() {
			resolved, err := filepath.EvalSymlinks(at)
			return Root(resolved), err
		}
		if at == filepath.Dir(at) {
			return "", object.Errorf(object.BadInput, CodeNoStore, "%s is not in an mcl store", dir).
				WithRemedy("make one with `mcl init`, or name one with -C DIR")
		}
	}
}

// Format reads the version of the store's layout.
func (r Root) Format() (int, error) {
	text, err := os.ReadFile(r.Path("format"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	format, err := strconv.Atoi(strings.TrimSpace(string(text)))
	switch {
	case err != nil || format < 1:
		return 0, object.Errorf(object.No, refs.CodeDamaged, "%s is missing, or holds no format version", r.Path("format")).
			WithRemedy("if no later mcl has written this store, put the number %d in that file; or `mcl restore` a backup", Format)
	case format > Format:
		return format, object.Errorf(object.BadInput, codeNewerStore, "the store has format %d, and this mcl reads up to %d", format, Format).
			WithRemedy("upgrade mcl; nothing was changed")
	}
	return format, nil
}

// Create makes an empty store in dir. The folder appears whole or not at all.
func Create(dir string, policy verify.Policy) (Root, error) {
	if err := policy.Validate(); err != nil {
		return "", err
	}
	return Assemble(dir, func(draft Root) error {
		store, err := refs.Open(draft.Path("db"), refs.Options{Create: true, Indexers: index.Indexers()})
		if err != nil {
			return err
		}
		if err := store.Close(); err != nil {
			return err
		}
		if err := NewKeyFile(draft.Path("keys", verifierKey)); err != nil {
			return err
		}
		own, err := draft.ownVerifier()
		if err != nil {
			return err
		}
		policy.Keys = append(policy.Keys, own)
		return cmp.Or(
			draft.writePolicy(policy),
			WriteFile(draft.Path(".gitignore"), []byte("*\n"), 0o644),
			WriteFile(draft.Path("format"), []byte(strconv.Itoa(Format)+"\n"), 0o644),
		)
	})
}

// Assemble has fill build a store's folder out of sight, then moves it into dir.
func Assemble(dir string, fill func(draft Root) error) (Root, error) {
	if _, err := os.Lstat(Root(dir).Path()); !errors.Is(err, fs.ErrNotExist) {
		return "", object.Errorf(object.BadInput, CodeStoreExists, "%s cannot be made: it is there already, or its parent is no folder", Root(dir).Path()).
			WithRemedy("choose another folder, or move that one away")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(dir, draftPrefix)
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := os.MkdirAll(Root(draft).Path("keys"), 0o700); err != nil {
		return "", err
	}
	if err := fill(Root(draft)); err != nil {
		return "", err
	}
	if err := os.Rename(Root(draft).Path(), Root(dir).Path()); err != nil {
		return "", err
	}
	pack.SyncFolder(dir)
	RemoveDrafts(dir) // None of them can take the place now.
	return Find(dir)
}

const draftPrefix = DirName + "-new-"

// RemoveDrafts removes what an [Assemble] that was killed has left in dir.
func RemoveDrafts(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// A Workspace is an open store.
type Workspace struct {
	Root  Root
	Store *refs.Store

	// ReadOnly is set if the store cannot be written through this workspace.
	ReadOnly bool

	policyLock sync.Mutex
}

// Open opens a store. It fails with [refs.CodeLocked] while another process has it.
func Open(root Root, readOnly bool) (*Workspace, error) {
	format, err := root.Format()
	if err != nil {
		return nil, err
	}
	options := refs.Options{ReadOnly: readOnly, Indexers: index.Indexers()}
	if format < Format {
		// Format 2 only adds kinds of object. The mark keeps an older mcl, which would misjudge bound claims, from opening the store.
		options.Recording = sync.OnceValue(func() error { return WriteFile(root.Path("format"), []byte(strconv.Itoa(Format)+"\n"), 0o644) })
	}
	if !readOnly {
		folder, _ := os.Stat(root.Path())
		options.Journal, options.Appended = &journalSigner{root: root}, func(head object.CID) {
			// Another store may have been moved into this one's place.
			if now, _ := os.Stat(root.Path()); os.SameFile(folder, now) {
				root.noteHead(head)
			}
		}
	}
	store, err := refs.Open(root.Path("db"), options)
	if err != nil {
		return nil, err
	}
	opened := &Workspace{Root: root, Store: store, ReadOnly: readOnly}
	if signer, writes := options.Journal.(*journalSigner); writes {
		if err := cmp.Or(opened.noteLoss(), signer.load(store)); err != nil {
			return nil, errors.Join(err, store.Close())
		}
	}
	return opened, nil
}

// IsUnwritable reports whether [Open] failed only for a disk that is full or read-only, so that reading may still work.
func IsUnwritable(err error) bool {
	return errors.Is(err, syscall.EROFS) || object.HasCode(err, "disk_full")
}

// Close releases the store.
func (w *Workspace) Close() error { return w.Store.Close() }
