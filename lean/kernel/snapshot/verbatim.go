package snapshot

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/internal/ndjson"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// Verbatim compares the NDJSON of a statement with that of its proof. The two are verbatim if their theorems and all that
// the statement reaches agree name for name, and would in files of any names. Private says that the statement's theorem is.
func Verbatim(statement, proof []byte, theorem string) (verbatim, private bool, err error) {
	s := term.NewStore()
	stated, err := readDeclarations(s, statement)
	if err != nil {
		return false, false, err
	}
	proved, err := readDeclarations(s, proof)
	if err != nil {
		return false, false, err
	}
	target := s.NameOf(parse(theorem))
	if stated[target] == nil || proved[target] == nil || proved[target].Constants[0].Kind != term.Theorem {
		return false, stated[target] == nil, nil
	}
	stated[target], proved[target] = asAxiom(stated[target].Constants[0]), asAxiom(proved[target].Constants[0])
	o, seen := newOutliner(s), map[*term.Declaration]bool{nil: true}
	namesItsFile := func(name term.Name) bool {
		return strings.Contains(strings.ToLower(o.spell(name)), strings.ToLower(term.Submission))
	}
	for pending := []term.Name{target}; len(pending) > 0; pending = pending[1:] {
		d, twin := stated[pending[0]], proved[pending[0]]
		if seen[d] {
			continue
		}
		if seen[d] = true; twin == nil || slices.ContainsFunc(d.Constants, func(c term.Constant) bool {
			return namesItsFile(c.Name) || slices.ContainsFunc(c.LevelParams, namesItsFile)
		}) {
			return false, false, nil
		}
		ours, ourErr := o.anonymous.Append(nil, d)
		theirs, theirErr := o.anonymous.Append(nil, twin)
		if err := errors.Join(ourErr, theirErr); err != nil || !bytes.Equal(ours, theirs) {
			return false, false, err
		}
		cited, _ := o.cites(o.walker.Declaration(d))
		for _, name := range cited {
			pending = append(pending, s.NameOf(parse(name)))
		}
	}
	return true, false, nil
}

// readDeclarations finds each declaration by the names of its constants.
func readDeclarations(s *term.Store, terms []byte) (map[term.Name]*term.Declaration, error) {
	all, r := map[term.Name]*term.Declaration{}, ndjson.NewReader(bytes.NewReader(terms), s)
	_, err := r.Meta()
	for err == nil {
		var d *term.Declaration
		if d, err = r.Next(); err == nil {
			for _, c := range d.Constants {
				all[c.Name] = d
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return all, nil
	}
	return nil, err
}
