package olean

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A Root is a folder of built modules.
type Root struct {
	Dir string
	// Trusted says that its declarations are taken as they were built.
	Trusted bool
}

// A Closure is some modules and all that they import, with an index of their
// constants' names. Any number of goroutines may use it.
type Closure struct {
	members []member // each after its imports
	index   map[nameHash]Place
	clashes bool
	axioms  axiomSearch
}

type member struct {
	*Module
	name    string
	trusted bool
}

// A Place is where a constant is in a closure. Unlike a name, it needs no store.
type Place struct{ module, constant int32 }

// Import opens modules, named by paths such as "Init/Data/List", and all that
// they import. A module belongs to the first root that has its file.
// The caller must close the closure.
func Import(roots []Root, modules []string) (*Closure, error) {
	im := importer{roots: roots, trusted: map[string]bool{}, closure: new(Closure)}
	for _, module := range modules {
		if err := im.add(module, 0); err != nil {
			im.closure.Close()
			return nil, err
		}
	}
	if err := im.closure.buildIndex(); err != nil {
		im.closure.Close()
		return nil, err
	}
	return im.closure, nil
}

// Close releases the modules. No [Library] of the closure may be used afterwards.
func (c *Closure) Close() {
	for _, m := range c.members {
		openModules.release(m.Module)
	}
	c.members, c.index = nil, nil
}

type importer struct {
	roots   []Root
	trusted map[string]bool // for each module that has been met
	closure *Closure
}

func (im *importer) add(module string, depth int) error {
	if _, met := im.trusted[module]; met {
		return nil
	}
	root, err := im.owner(module)
	if err != nil {
		return err
	}
	path := filepath.Join(root.Dir, filepath.FromSlash(module)+".olean")
	if depth > maxDepth {
		return &Error{path, "its imports are nested too deeply"}
	}
	m, err := openModules.acquire(path)
	if err != nil {
		return err
	}
	defer func() { im.closure.members = append(im.closure.members, member{m, module, root.Trusted}) }()
	im.trusted[module] = root.Trusted
	for _, imported := range m.Imports {
		if err := im.add(imported, depth+1); err != nil {
			return err
		}
		if root.Trusted && !im.trusted[imported] {
			return &Error{path, fmt.Sprintf("it is trusted, but imports %s, which is not", imported)}
		}
	}
	return nil
}

func (im *importer) owner(module string) (Root, error) {
	for part := range strings.SplitSeq(module, "/") {
		if !isFileName(part) {
			return Root{}, fmt.Errorf("%q is not the name of a module", module)
		}
	}
	for _, root := range im.roots {
		if _, err := os.Stat(filepath.Join(root.Dir, filepath.FromSlash(module)+".olean")); err == nil {
			return root, nil
		}
	}
	return Root{}, fmt.Errorf("the module %s: %w", strings.ReplaceAll(module, "/", "."), fs.ErrNotExist)
}

// buildIndex gives each name the constant that the judge's checker in Lean gives
// it. Modules may repeat a theorem that Lean proves on demand; among trusted
// ones Lean keeps the last. An untrusted module never takes a name from another.
func (c *Closure) buildIndex() error {
	size := 0
	for _, m := range c.members {
		size += len(m.hashes)
	}
	c.index = make(map[nameHash]Place, size)
	for _, trusted := range []bool{true, false} {
		for i, m := range c.members {
			if m.trusted != trusted {
				continue
			}
			err := m.guard(func() {
				for j, h := range m.hashes {
					first, taken := c.index[h]
					c.clashes = c.clashes || taken && (!m.isTheorem(j) || !c.members[first.module].isTheorem(int(first.constant)))
					if !taken || trusted && m.isTheorem(j) {
						c.index[h] = Place{int32(i), int32(j)}
					}
				}
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *Module) isTheorem(i int) bool {
	kind, _, _ := m.info(i)
	return kind == term.Theorem
}

// openModules lets closures share their modules. A large library has thousands,
// and a process may map only so many files.
var openModules = moduleCache{current: map[string]*Module{}, users: map[*Module]int{}}

type moduleCache struct {
	mu      sync.Mutex
	current map[string]*Module // by path
	users   map[*Module]int
}

func (c *moduleCache) acquire(path string) (*Module, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.current[path]
	if m == nil || !m.unchanged() {
		var err error
		if m, err = Open(path); err != nil {
			return nil, err
		}
		c.current[path] = m
	}
	c.users[m]++
	return m, nil
}

func (c *moduleCache) release(m *Module) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.users[m]--; c.users[m] > 0 {
		return
	}
	delete(c.users, m)
	if c.current[m.path] == m {
		delete(c.current, m.path)
	}
	m.Close()
}
