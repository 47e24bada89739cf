package tex

import "strings"

// A definition is the source of a macro or an environment, and the offset in the text where it stood.
type definition struct {
	offset int
	source string
}

// Definitions returns the source of all that the document defines.
func (d *Document) Definitions() string {
	var all strings.Builder
	for _, definition := range d.definitions {
		all.WriteString(definition.source + "\n")
	}
	return all.String()
}

// Outline returns the document with its definitions back in place, and with a stand-in for each environment that has one.
// What a replaced one holds apart from its text comes after its stand-in. The environments are all of those that were found.
func (d *Document) Outline(environments []*Environment, standIns map[*Environment]string) string {
	o := &outliner{Document: d, standIns: standIns, pending: d.definitions}
	at := 0
	for _, e := range environments {
		if e.from >= at {
			o.copy(at, e.from)
			o.write(e)
			at = e.to
		}
	}
	o.copy(at, len(d.Text))
	return o.out.String()
}

type outliner struct {
	*Document
	standIns map[*Environment]string
	pending  []definition
	out      strings.Builder
}

// copy writes a stretch of the text, after any definition that was passed over.
func (o *outliner) copy(from, to int) {
	for ; len(o.pending) > 0 && o.pending[0].offset <= to; o.pending = o.pending[1:] {
		if next := o.pending[0].offset; next > from {
			o.out.WriteString(o.Text[from:next])
			from = next
		}
		o.out.WriteString(o.pending[0].source)
	}
	o.out.WriteString(o.Text[from:to])
}

func (o *outliner) write(e *Environment) {
	if standIn, ok := o.standIns[e]; ok {
		o.copy(e.end, e.end)
		o.out.WriteString(standIn)
		o.writeWithin(e, e.separated)
		return
	}
	at := e.from
	for _, inner := range e.nested {
		o.copy(at, inner.from)
		o.write(inner)
		at = inner.to
	}
	o.copy(at, e.to)
}

func (o *outliner) writeWithin(e *Environment, all bool) {
	for _, inner := range e.nested {
		if _, replaced := o.standIns[inner]; replaced || all {
			o.write(inner)
		} else {
			o.writeWithin(inner, false)
		}
	}
}
