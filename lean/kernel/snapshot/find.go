package snapshot

import (
	"slices"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

// A Constant is one name of a declaration, which for an inductive type has several.
type Constant struct {
	Name string
	*Declaration
}

// Declarations returns those of Contents.Modules and Contents.Brought.
func (c *Code) Declarations() (all []*Declaration) {
	for _, m := range c.modules {
		all = append(all, m.declarations...)
	}
	return all
}

// Find returns the constants of a name: those of the modules, or else the libraries', or else
// the private ones that were written so. Modules that never meet may share a name.
func (c *Code) Find(name string) (found []Constant) {
	name = Canonical(name)
	add := func(d *Declaration) {
		if d != nil && !slices.ContainsFunc(found, func(other Constant) bool {
			return other.Declaration == d || repeats(other.Declaration, d) && !c.isWritten(d, name)
		}) {
			found = append(found, Constant{name, d})
		}
	}
	for _, d := range c.declared[name] {
		add(d)
	}
	if len(found) == 0 {
		for _, m := range slices.Concat(c.further, c.modules) {
			add(m.world.find(name))
		}
	}
	if len(found) > 0 {
		return found
	}
	if c.private == nil {
		c.private = map[string][]Constant{}
		for _, d := range c.Declarations() {
			for _, full := range d.constants {
				if strings.HasPrefix(full, "_private.") {
					c.private[Written(full)] = append(c.private[Written(full)], Constant{full, d})
				}
			}
		}
	}
	return c.private[name]
}

func (c *Code) isWritten(d *Declaration, name string) bool {
	_, isWritten := c.Note(Constant{name, d})
	return isWritten
}

// Note says where a constant is. It is false for one that Lean made, whose line is that of its owner.
func (c *Code) Note(of Constant) (note object.DeclarationNote, isWritten bool) {
	m := of.module
	if m.notes == nil {
		// Notes decide nothing, so any that cannot be read are done without.
		if m.notes = []object.DeclarationNote{}; m.built != nil {
			s := term.NewStore()
			m.notes, _ = notesOf(m.built.Reader(s), newSpeller(s))
		} else if stored, err := object.Load[*object.ModuleNotes](c.store, m.Notes); err == nil {
			m.notes = stored.Notes
		}
	}
	return findNote(m.notes, of.Name)
}
