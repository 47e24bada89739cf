package kernel

import (
	"strings"
	"sync"

	"github.com/mathclaim/mcl/lean/kernel/internal/check"
	"github.com/mathclaim/mcl/lean/kernel/internal/digest"
	"github.com/mathclaim/mcl/lean/kernel/internal/olean"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A Root is a folder of built modules: .olean files, as Lean's search path has them.
type Root struct {
	Dir string
	// Trusted takes its declarations as they were built. Those of any other
	// root are checked when they are first reached.
	Trusted bool
}

// A Library is a set of built modules on which terms may rest. It reads a
// declaration when a check first needs it, and remembers what it has read and
// checked. Any number of goroutines may use it.
type Library struct {
	closure *olean.Closure

	mu     sync.Mutex
	loaded *loaded
	added  int // bytes of callers' terms that loaded holds
}

// maxAdded bounds what callers leave behind in a library's store, which only grows.
const maxAdded = 256 << 20

// loaded is what has been read of a library.
type loaded struct {
	store   *term.Store
	modules *olean.Library
	imports *check.Imports
	hasher  *digest.Hasher
}

// OpenLibrary opens Init, these modules and all that they import, and reads
// only their constants' names. The first root must be the toolchain's, since
// the first root that has a module's file owns it. The error says
// which module is missing, damaged or in a format that is not known here.
func OpenLibrary(roots []Root, modules []string) (*Library, error) {
	var own []olean.Root
	for _, root := range roots {
		own = append(own, olean.Root(root))
	}
	// Some names have a meaning to a kernel, so no one else may declare them.
	paths := []string{"Init"}
	for _, module := range modules {
		var path []string
		for _, part := range term.ParseName(module) {
			path = append(path, strings.ReplaceAll(part.Str, "/", ":")) // which no path may hold
		}
		paths = append(paths, strings.Join(path, "/"))
	}
	closure, err := olean.Import(own, paths)
	if err != nil {
		return nil, err
	}
	return &Library{closure: closure}, nil
}

// Close releases the library's files. No call may be in progress, or follow.
func (l *Library) Close() { l.closure.Close() }

// load returns a store in which to put terms of this size.
func (l *Library) load(size int) *loaded {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.loaded == nil || l.added > maxAdded {
		s := term.NewStore()
		fresh := &loaded{store: s, modules: l.closure.Library(s)}
		fresh.imports, fresh.hasher = check.NewImports(s, fresh.modules), digest.New(s, fresh.find, nil)
		l.loaded, l.added = fresh, 0
	}
	l.added += size
	return l.loaded
}

func (l *loaded) find(name term.Name) (*term.Declaration, error) {
	l.store.Lock()
	defer l.store.Unlock()
	d, _, err := l.modules.Find(name)
	return d, err
}

func (l *loaded) name(parts []term.NamePart) term.Name {
	l.store.Lock()
	defer l.store.Unlock()
	return l.store.NameOf(parts)
}
