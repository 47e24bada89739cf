package lean

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/mathclaim/mcl/lean/kernel"
)

const maxOpenLibraries = 8

// openLibraries keeps what our kernel has read and checked of each set of imports.
// A library's revision is part of the key, so nothing outlives the files that it came from.
type openLibraries struct {
	mu     sync.Mutex
	recent []*openLibrary // the most recently used is last
	closed bool
}

type openLibrary struct {
	key     string
	users   int
	opening sync.Once
	library *kernel.Library
	err     error
}

// with calls use with the library on which these terms rest.
func (o *openLibraries) with(env Environment, terms []byte, use func(*kernel.Library) error) error {
	imports, err := importsOf(terms)
	if err != nil {
		return err
	}
	l := o.acquire(keyOf(env, headerFor(imports)))
	defer o.release(l)
	l.opening.Do(func() {
		var roots []kernel.Root
		if roots, l.err = env.searchPath(); l.err == nil {
			l.library, l.err = kernel.OpenLibrary(roots, imports)
		}
	})
	if l.err != nil {
		return l.err
	}
	return use(l.library)
}

// searchPath starts with the toolchain, so that no library can stand in for Init.
func (e Environment) searchPath() ([]kernel.Root, error) {
	roots := []kernel.Root{{Dir: e.Toolchain.lib(), Trusted: true}}
	for _, library := range e.Libraries {
		dir, err := filepath.Abs(library.Dir)
		if err != nil {
			return nil, err
		}
		roots = append(roots, kernel.Root{Dir: dir, Trusted: library.Trusted})
	}
	return roots, nil
}

func (o *openLibraries) acquire(key string) *openLibrary {
	o.mu.Lock()
	defer o.mu.Unlock()
	l := &openLibrary{key: key}
	if i := slices.IndexFunc(o.recent, func(l *openLibrary) bool { return l.key == key }); i >= 0 {
		l = o.recent[i]
		o.recent = slices.Delete(o.recent, i, i+1)
	}
	l.users++
	o.recent = append(o.recent, l)
	return l
}

func (o *openLibraries) release(l *openLibrary) {
	o.mu.Lock()
	defer o.mu.Unlock()
	l.users--
	o.evict()
}

func (o *openLibraries) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.evict()
}

// evict closes the unused libraries that are too old, and forgets those that did not open.
func (o *openLibraries) evict() {
	excess := len(o.recent) - maxOpenLibraries
	o.recent = slices.DeleteFunc(o.recent, func(l *openLibrary) bool {
		if l.users > 0 || l.library != nil && excess <= 0 && !o.closed {
			return false
		}
		if excess--; l.library != nil {
			l.library.Close()
		}
		return true
	})
}
