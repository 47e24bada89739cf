package olean

import "github.com/mathclaim/mcl/lean/kernel/internal/term"

// A Note is where a constant was written, and what its docstring says.
type Note struct {
	// Line is that of its name. First and Last span its whole command.
	Line, First, Last int
	Doc               string
}

// Notes returns a note for each constant that the module's source spells out.
func (r *Reader) Notes() (notes map[term.Name]Note, err error) {
	notes = map[term.Name]Note{}
	line := func(position pointer) int { return int(count(r.constructor(position, 0, 2).field(0))) }
	err = r.guard(func() {
		r.eachEntry("Lean.declRangeExt", func(name term.Name, value pointer) {
			ranges := r.constructor(value, 0, 2)
			whole, selected := r.constructor(ranges.field(0), 0, 4), r.constructor(ranges.field(1), 0, 4)
			notes[name] = Note{Line: line(selected.field(0)), First: line(whole.field(0)), Last: line(whole.field(2))}
		})
		r.eachEntry("Lean.docStringExt", func(name term.Name, value pointer) {
			note := notes[name]
			note.Doc = r.string(value)
			notes[name] = note
		})
	})
	return notes, err
}

// eachEntry visits one of Lean's tables that hold a value for some declarations.
func (r *Reader) eachEntry(table string, visit func(term.Name, pointer)) {
	wanted, tables := r.store.Name(table), r.array(r.tables)
	for i := range tables.len {
		pair := r.constructor(tables.item(i), 0, 2)
		if r.name(pair.field(0)) != wanted {
			continue
		}
		entries := r.array(pair.field(1))
		for j := range entries.len {
			entry := r.constructor(entries.item(j), 0, 2)
			visit(r.name(entry.field(0)), entry.field(1))
		}
		return
	}
}
