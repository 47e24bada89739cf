package porcelain

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// A Host is a process that runs actions: the daemon, or one command. It owns
// what actions share, which is the open stores and services such as the judge.
type Host struct {
	// Lasting is set in the daemon.
	Lasting bool
	// Impatient makes an action fail with [refs.CodeLocked] where it would wait for the store.
	Impatient bool
	// Dispatch, if set, carries the calls of actions that hold no store.
	Dispatch Dispatcher
	// Daemons is set in the user's own process.
	Daemons Daemons

	lock     sync.Mutex
	stores   map[workspace.Root]*openStore
	services map[string]Service
	busy     int
	lastUsed time.Time
	failed   bool
}

type openStore struct {
	workspace *workspace.Workspace
	folder    os.FileInfo
	users     int
	// leaving turns new users away until the store has been closed.
	leaving bool
}

// A Service is something that lives as long as its host.
type Service interface{ Close() error }

// ServiceOf returns the host's service of that name, starting it on first use.
func ServiceOf[S Service](h *Host, name string, start func() S) S {
	h.lock.Lock()
	defer h.lock.Unlock()
	if h.services[name] == nil {
		if h.services == nil {
			h.services = map[string]Service{}
		}
		h.services[name] = start()
	}
	return h.services[name].(S)
}

// Hold counts as activity until release is called, which keeps the daemon up.
func (h *Host) Hold() (release func()) {
	h.lock.Lock()
	defer h.lock.Unlock()
	h.busy++
	return func() {
		h.lock.Lock()
		defer h.lock.Unlock()
		h.busy--
		h.lastUsed = time.Now()
	}
}

// Idle returns how long the host has had nothing to do.
func (h *Host) Idle() time.Duration {
	h.lock.Lock()
	defer h.lock.Unlock()
	if h.busy > 0 || h.lastUsed.IsZero() {
		return 0
	}
	return time.Since(h.lastUsed)
}

// acquire waits until this process can have the store.
func (h *Host) acquire(ctx context.Context, s *Session, access Access) (*workspace.Workspace, func(), error) {
	started, told := time.Now(), false
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		open, err := h.tryAcquire(s.Root, access)
		if err == nil {
			done := h.Hold()
			return open.workspace, func() { h.release(open); done() }, nil
		}
		if !object.HasCode(err, refs.CodeLocked) || h.Impatient {
			return nil, nil, err
		}
		if !told && time.Since(started) > 2*time.Second {
			s.Notef("waiting for another mcl command to finish with the store")
			told = true
		}
		select {
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (h *Host) tryAcquire(root workspace.Root, access Access) (*openStore, error) {
	folder, err := os.Stat(root.Path("format"))
	if err != nil {
		_, why := root.Format()
		return nil, cmp.Or(why, err)
	}
	h.lock.Lock()
	defer h.lock.Unlock()
	open := h.stores[root]
	if open != nil {
		replaced := !os.SameFile(folder, open.folder) || !folder.ModTime().Equal(open.folder.ModTime())
		if open.leaving = open.leaving || replaced || open.workspace.ReadOnly && access != Reads; open.leaving {
			if open.users > 0 {
				return nil, object.Errorf(object.Unknown, refs.CodeLocked, "the store is being closed").WithRetry()
			}
			_ = h.closeStore(open) // every acknowledged write is in the log already
			open = nil
		}
	}
	if open == nil {
		opened, err := workspace.Open(root, access == Reads && !h.Lasting)
		if workspace.IsUnwritable(err) && access != Writes {
			opened, err = workspace.Open(root, true)
		}
		if err != nil {
			h.failed = h.failed || object.HasCode(err, work.CodeDiskFull)
			return nil, err
		}
		if h.stores == nil {
			h.stores = map[workspace.Root]*openStore{}
		}
		open = &openStore{workspace: opened, folder: folder}
		h.stores[root] = open
	}
	open.users++
	return open, nil
}

func (h *Host) release(open *openStore) {
	h.lock.Lock()
	defer h.lock.Unlock()
	h.failed = h.failed || open.workspace.Store.Err() != nil
	if open.users--; open.users == 0 && open.leaving {
		_ = h.closeStore(open) // every acknowledged write is in the log already
	}
}

func (h *Host) closeStore(open *openStore) error {
	delete(h.stores, open.workspace.Root)
	err := open.workspace.Close()
	h.failed = h.failed || err != nil
	return err
}

// Failed reports whether a disk fault has stopped a store. This process keeps its lock, so it must exit.
func (h *Host) Failed() bool {
	h.lock.Lock()
	defer h.lock.Unlock()
	return h.failed
}

// CloseStores closes each store as soon as no action is using it. The next
// action that needs one opens it again.
func (h *Host) CloseStores() error {
	h.lock.Lock()
	defer h.lock.Unlock()
	var errs []error
	for _, open := range h.stores {
		if open.leaving = true; open.users == 0 {
			errs = append(errs, h.closeStore(open))
		}
	}
	return errors.Join(errs...)
}

// Close stops the services and closes the stores.
func (h *Host) Close() error {
	h.lock.Lock()
	services := h.services
	h.services = nil
	h.lock.Unlock()
	var errs []error
	for _, service := range services {
		errs = append(errs, service.Close())
	}
	return errors.Join(append(errs, h.CloseStores())...)
}
