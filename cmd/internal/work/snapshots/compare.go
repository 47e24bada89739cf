package snapshots

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean/kernel/snapshot"
	"github.com/mathclaim/mcl/object"
)

// Differences name the written declarations in which two snapshots differ.
type Differences struct {
	Added       []string `json:"added"`
	Removed     []string `json:"removed"`
	Statements  []string `json:"statements"`
	Definitions []string `json:"definitions"`
	// Affected are theorems that read as before, and rest on a changed definition for their meaning.
	Affected []string `json:"affected"`
	Proofs   []string `json:"proofs"`
	// Restated shows each of Statements and Definitions.
	Restated []Restated `json:"-"`
}

// A Restated is a statement or a definition whose own text changed.
type Restated struct {
	Name  string `json:"name"`
	Place string `json:"place,omitempty"`
	// Before and After are empty for a library's definition.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Affects names the statements whose meaning changed with it.
	Affects []string `json:"affects,omitempty"`
}

// A Side is a snapshot, with where it is stored.
type Side struct {
	From     object.Getter
	Snapshot object.CID
	// Source, if set, returns a file of the project as it was then, or nil.
	Source func(file string) []byte
}

// Open reads and links the snapshot, with no libraries. It is nil if that is not at hand, and otherwise must be closed.
func (side Side) Open(ctx context.Context, s *work.Store) (*snapshot.Code, error) {
	code, err := open(ctx, s, side.From, side.Snapshot)
	if code == nil {
		return nil, err
	}
	if err := code.Link(ctx, code.Declarations()...); err != nil || s.Agent {
		code.Close()
		return nil, err
	}
	return code, nil
}

// written returns a declaration as its source has it, less any proof, or nothing.
func (side Side) written(code *snapshot.Code, d *snapshot.Declaration) leantext.Declared {
	if note, _ := code.Note(snapshot.Constant{Name: d.Name(), Declaration: d}); side.Source != nil {
		if all := leantext.Declarations(lake.Lines(side.Source(d.Source()), note.FirstLine, note.LastLine)); len(all) == 1 {
			return all[0]
		}
	}
	return leantext.Declared{}
}

// Owner returns the written declaration that Lean made a constant for, or else the constant itself.
func Owner(name string, isWritten func(string) bool) string {
	for owner := name; owner != ""; owner = owner[:max(strings.LastIndexByte(owner, '.'), 0)] {
		if isWritten(owner) {
			return owner
		} else if isWritten(snapshot.Written(owner)) {
			return snapshot.Written(owner)
		}
	}
	return name
}

// Compare returns nil unless both snapshots are at hand.
func Compare(ctx context.Context, s *work.Store, older, newer Side) (*Differences, error) {
	var sides [2]map[string]*snapshot.Declaration
	var codes [2]*snapshot.Code
	written := map[string]bool{}
	for i, side := range []Side{older, newer} {
		code, err := side.Open(ctx, s)
		if code == nil {
			return nil, err
		}
		defer code.Close()
		codes[i], sides[i] = code, map[string]*snapshot.Declaration{}
		for _, d := range code.Declarations() {
			name := d.Name()
			if other := sides[i][name]; other != nil && !other.States(d) {
				name += " in " + d.Module()
			}
			if _, isWritten := code.Note(snapshot.Constant{Name: d.Name(), Declaration: d}); isWritten && !snapshot.IsAuxiliary(d.Name()) {
				written[name] = true
			}
			sides[i][name] = cmp.Or(sides[i][name], d)
		}
	}
	changed := changesBetween(sides[0], sides[1], written)
	list := func(what string) []string {
		names := []string{}
		for name, found := range changed {
			if found == what {
				names = append(names, snapshot.Written(name))
			}
		}
		slices.Sort(names)
		return names
	}
	out := &Differences{list("added"), list("removed"), list("statement"), list("definition"), list("affected"), list("proof"), nil}
	affects := effects(sides[0], sides[1], changed)
	for name, what := range changed {
		was, now := sides[0][name], sides[1][name]
		if what != "statement" && what != "definition" || was == nil || now == nil {
			continue
		}
		before, after := older.written(codes[0], was), newer.written(codes[1], now)
		// The source does not show a change that came through a variable or a notation.
		if before.Words == "" || after.Words == "" || before.Words == after.Words {
			before.Text, _ = codes[0].Print(ctx, was, false)
			after.Text, _ = codes[1].Print(ctx, now, false)
		}
		place := judge.Where(codes[1], snapshot.Constant{Name: now.Name(), Declaration: now})
		out.Restated = append(out.Restated, Restated{snapshot.Written(name), place, before.Text, after.Text, affects[name]})
	}
	return out, ctx.Err()
}

// effects lists, for each changed definition, the theorems that read as before and rest on it for their meaning.
func effects(older, newer map[string]*snapshot.Declaration, changed map[string]string) map[string][]string {
	affects := map[string][]string{}
	for name, what := range changed {
		if what != "affected" {
			continue
		}
		for _, behind := range newer[name].Behind() {
			if was := older[behind.Name()]; was != nil && !was.States(behind) {
				cause := Owner(behind.Name(), func(name string) bool { _, isWritten := changed[name]; return isWritten })
				affects[cause] = append(affects[cause], snapshot.Written(name))
			}
		}
	}
	return affects
}

func changesBetween(older, newer map[string]*snapshot.Declaration, written map[string]bool) map[string]string {
	changed := map[string]string{}
	for name := range written {
		was, now := older[name], newer[name]
		if changed[name] = whatChanged(was, now); was != nil && now != nil && now.States(was) && !now.Means(was) && now.Keyword() == "theorem" {
			changed[name] = "affected"
		}
	}
	// What Lean made for a declaration, such as a matcher or a side proof, is part of it.
	for name, now := range newer {
		if was := older[name]; !written[name] && was != nil && was.File() != now.File() {
			for name != "" && !written[name] {
				name = name[:max(strings.LastIndexByte(name, '.'), 0)]
			}
			if changed[name] == "" && newer[name] != nil && (now.Keyword() == "theorem" || newer[name].Keyword() == "theorem") {
				changed[name] = "proof"
			} else if (changed[name] == "" || changed[name] == "proof") && newer[name] != nil && now.Keyword() != "theorem" && newer[name].Keyword() != "theorem" {
				changed[name] = "definition"
			}
		}
	}
	return changed
}
