package olean

import (
	"io/fs"
)

// FromBytes opens a module whose parts are in memory. It must not be closed.
func FromBytes(parts ...[]byte) (*Module, error) {
	m := &Module{path: "M.olean"}
	return m, m.load(func(path string) (part, error) {
		if len(m.parts) == len(parts) {
			return part{}, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
		}
		return part{data: parts[len(m.parts)]}, nil
	})
}
