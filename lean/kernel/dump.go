package kernel

import (
	"context"
	"fmt"
	"io"

	"github.com/mathclaim/mcl/lean/kernel/internal/ndjson"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// Export writes every declaration of the library, each after those that it uses,
// as NDJSON that [CheckExport] and other kernels read. It leaves out the unsafe
// and the partial, and checks nothing.
func (l *Library) Export(ctx context.Context, out io.Writer) error {
	s := term.NewStore()
	modules, walker, w := l.closure.Library(s), term.NewWalker(s), ndjson.NewWriter(out, s, ndjson.Meta{})
	met := map[term.Name]bool{}
	var write func(names []term.Name, depth int) error
	write = func(names []term.Name, depth int) error {
		for _, name := range names {
			if met[name] {
				continue
			}
			at, ok, err := modules.Locate(name)
			if err != nil {
				return err
			}
			if !ok || depth > 1<<16 {
				return fmt.Errorf("%s is not declared, or rests on too long a chain of declarations", s.NameString(name))
			}
			d, err := modules.Whole(at)
			if err != nil {
				return err
			}
			for i := range d.Constants {
				met[d.Constants[i].Name] = true
			}
			if d.Constants[0].Safety != term.Safe {
				continue
			}
			if err := write(needs(s, walker.Declaration(d)), depth+1); err != nil {
				return err
			}
			w.Write(d)
		}
		return ctx.Err()
	}
	names, err := modules.Names()
	if err != nil {
		return err
	}
	if err := write(names, 0); err != nil {
		return err
	}
	return w.Flush()
}

// needs returns the constants that are mentioned, with those behind literals.
func needs(s *term.Store, found term.Mentions) []term.Name {
	var names []term.Name
	if found.NatLit {
		names = append(names, s.Name("Nat"))
	}
	if found.StrLit {
		names = append(names, s.Name("String.ofList"), s.Name("Char.ofNat"))
	}
	return append(names, found.Constants...)
}
