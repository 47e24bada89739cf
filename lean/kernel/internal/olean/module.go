// Package olean reads the declarations in Lean's built modules.
//
// An .olean file is an image of Lean's heap. It is mapped, and only what is
// asked for is read, so a look-up in a large library touches little of it. A
// file may be hostile: every pointer is checked, none of its code is run, and
// a layout other than the one known here is an [*Error].
package olean

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// An Error reports a module that is damaged, or in a format that is not known here.
type Error struct{ Path, Reason string }

func (e *Error) Error() string { return fmt.Sprintf("%s cannot be read: %s", e.Path, e.Reason) }

// A part starts with "olean", its format, its flags, Lean's version and commit,
// and its address. The address of its root object follows.
const (
	magic      = "olean"
	format     = 2
	usesGMP    = 1
	headerSize = 88
)

// A Module is an open module. Any number of goroutines may read it.
type Module struct {
	// Imports are the modules that it names, as paths such as "Init/Data/List".
	Imports []string

	path      string
	parts     []part
	size      int64
	gmp       bool
	constants array
	tables    pointer    // what Lean's extensions have recorded
	hashes    []nameHash // of each constant's name
	byHash    func() map[nameHash]int
}

// A part is one file. A `module` has three, each of which may point into those before it.
type part struct {
	data []byte
	base uint64
	file fs.FileInfo
}

var partSuffixes = [...]string{"", ".server", ".private"}

// Open opens the module whose .olean file is at path. The caller must close it.
func Open(path string) (*Module, error) {
	m := &Module{path: path}
	if err := m.load(mapFile); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Close releases the files. Terms that were read from them stay valid.
func (m *Module) Close() {
	for _, p := range m.parts {
		unmap(p.data)
	}
	m.parts = nil
}

func (m *Module) load(open func(path string) (part, error)) error {
	var root object
	for _, suffix := range partSuffixes {
		p, err := open(m.path + suffix)
		if err != nil {
			return err
		}
		m.parts, m.size = append(m.parts, p), m.size+int64(len(p.data))
		var isModule bool
		if err := m.guard(func() { root, isModule = m.readHeader(&m.parts[len(m.parts)-1]) }); err != nil {
			return err
		}
		if !isModule {
			break
		}
	}
	m.byHash = sync.OnceValue(func() map[nameHash]int {
		index := make(map[nameHash]int, len(m.hashes))
		for i, h := range m.hashes {
			index[h] = i
		}
		return index
	})
	// Only the last part has every constant, with its value.
	return m.guard(func() { m.readRoot(root) })
}

func (m *Module) readHeader(p *part) (root object, isModule bool) {
	if len(p.data) < headerSize+8 || !bytes.HasPrefix(p.data, []byte(magic)) {
		fail("it is no .olean file")
	}
	if p.data[len(magic)] != format {
		fail("its format is %d, and only %d is known", p.data[len(magic)], format)
	}
	m.gmp = p.data[len(magic)+1]&usesGMP != 0
	if p.base = binary.LittleEndian.Uint64(p.data[headerSize-8:]); p.base%8 != 0 {
		fail("its address is not aligned")
	}
	root = m.constructor(pointer(binary.LittleEndian.Uint64(p.data[headerSize:])), 0, 5)
	// Before the module system, the root ended with its fields.
	return root, binary.LittleEndian.Uint16(root.data[4:]) > 8+5*8 && root.flag(0)
}

func (m *Module) readRoot(root object) {
	c := m.cursor()
	imports, names := m.array(root.field(0)), m.array(root.field(1))
	for i := range imports.len {
		m.Imports = append(m.Imports, c.modulePath(m.constructor(imports.item(i), 0, 1).field(0)))
	}
	if m.constants = m.array(root.field(2)); m.constants.len != names.len {
		fail("its constants and their names differ in number")
	}
	m.tables = root.field(4)
	m.hashes = make([]nameHash, names.len)
	for i := range m.hashes {
		for p := names.item(i); p != boxedZero; {
			prefix, str, num := c.namePart(p)
			if str != nil {
				num = maphash.Bytes(seed, str)
			}
			m.hashes[i], p = m.hashes[i].with(num), prefix
		}
	}
}

func (c *cursor) modulePath(name pointer) string {
	var path []byte
	for name != boxedZero {
		prefix, str, _ := c.namePart(name)
		if !isFileName(string(str)) || len(path) > 1<<12 {
			fail("it imports a module whose name is no path")
		}
		path, name = append(append([]byte{'/'}, str...), path...), prefix
	}
	if path == nil {
		fail("it imports a module with no name")
	}
	return string(path[1:])
}

func isFileName(s string) bool {
	return s != "" && s != "." && s != ".." && !strings.ContainsAny(s, "/\\:\x00")
}

// unchanged reports whether the module's files are still those that were opened.
func (m *Module) unchanged() bool {
	for i, p := range m.parts {
		now, err := os.Stat(m.path + partSuffixes[i])
		if err != nil || !os.SameFile(now, p.file) || now.Size() != p.file.Size() || !now.ModTime().Equal(p.file.ModTime()) {
			return false
		}
	}
	return true
}

// A nameHash finds a name without a store. Its seed is secret, so a file cannot
// choose names that collide; if two do by chance, one of them is not found.
type nameHash uint64

var seed = maphash.MakeSeed()

// with adds a component, from the last to the first.
func (h nameHash) with(component uint64) nameHash {
	return nameHash(maphash.Comparable(seed, [2]uint64{uint64(h), component}))
}

func hashOf(s *term.Store, n term.Name) (h nameHash) {
	for n != term.Anonymous {
		part := s.NamePart(n)
		if !part.IsNum {
			part.Num = maphash.String(seed, part.Str)
		}
		h, n = h.with(part.Num), part.Prefix
	}
	return h
}

func mapFile(path string) (part, error) {
	// Opening a pipe would wait for a writer.
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() == 0 || info.Size() != int64(int(info.Size()))) {
		return part{}, &Error{path, "it is no .olean file"}
	}
	f, err := os.Open(path)
	if err != nil {
		return part{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return part{}, err
	}
	data, err := mapReadOnly(f, int(info.Size()))
	if err != nil {
		return part{}, &fs.PathError{Op: "map", Path: path, Err: err}
	}
	return part{data: data, file: info}, nil
}
