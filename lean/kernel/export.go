package kernel

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/ndjson"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// WriteExport copies NDJSON that declares a theorem, in the form that other
// kernels expect of lean4export: no entry is repeated, there is no metadata, no
// let is marked `nondep`, and binders may lose their names to equal ones. A
// theorem that a submitted file made private gets its name as written. It checks no types.
func WriteExport(out io.Writer, in io.Reader, theorem string) error {
	s := term.NewStore()
	r := ndjson.NewReader(in, s)
	meta, err := r.Meta()
	var all []*term.Declaration
	for err == nil {
		var d *term.Declaration
		if d, err = r.Next(); err == nil {
			all = append(all, d)
		}
	}
	if !errors.Is(err, io.EOF) {
		return publicError(err)
	}
	declares := func(name term.Name) bool {
		return slices.ContainsFunc(all, func(d *term.Declaration) bool { return constantOf(d, name) != nil })
	}
	w := ndjson.NewWriter(out, s, meta)
	if written := term.ParseName(theorem); !declares(s.NameOf(written)) {
		// Other kernels accept a file with nothing in it.
		private := s.NameOf(term.AsPrivate(written))
		if !declares(private) {
			return fmt.Errorf("the terms do not declare %s", theorem)
		}
		w.Renamed = map[term.Name]term.Name{private: s.NameOf(written)}
	}
	for _, d := range all {
		w.Write(d)
	}
	return w.Flush()
}
