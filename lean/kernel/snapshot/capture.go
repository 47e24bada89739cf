package snapshot

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/internal/olean"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A Store holds objects, and remembers what was derived from them. Any number of goroutines may use it.
// What it remembers vouches for checks, so it must never come from anywhere else.
type Store interface {
	object.Getter
	object.Putter
	Recall(key []byte) (value []byte, found bool)
	Remember(key, value []byte)
}

// maxDoc keeps a module's notes within one block.
const maxDoc = 16 << 10

// Capture stores the module of that name from a folder of .olean files. It runs none of its code, and checks nothing.
func Capture(to Store, name, dir string) (stored object.SnapshotModule, err error) {
	built, err := olean.Open(filepath.Join(dir, filepath.FromSlash(pathOf(name))+".olean"))
	if err != nil {
		return stored, err
	}
	defer built.Close()
	s := term.NewStore()
	reader, o := built.Reader(s), newOutliner(s)
	declarations, err := reader.Declarations()
	if err != nil {
		return stored, err
	}
	outlines := make([]*outline, len(declarations))
	for i, d := range declarations {
		if outlines[i], err = o.encode(to, d); err != nil {
			return stored, err
		}
	}
	stored.Name = Canonical(name)
	if stored.Module, err = saveModule(to, stored.Name, importsOf(built), outlines); err != nil {
		return stored, err
	}
	to.Remember(outlinesKey(stored.Module), packOutlines(outlines))
	notes, err := notesOf(reader, o.speller)
	if err == nil {
		stored.Notes, err = object.Save(to, &object.ModuleNotes{Notes: notes})
	}
	return stored, err
}

func importsOf(built *olean.Module) []string { return sortedSet(each(built.Imports, moduleAt)) }

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// saveModule puts the outlines in order of name, so that equal modules are one object.
func saveModule(to object.Putter, name string, imports []string, outlines []*outline) (object.CID, error) {
	return object.Save(to, &object.Module{Name: name, Imports: imports, Declarations: filesOf(outlines)})
}

func filesOf(outlines []*outline) []object.CID {
	slices.SortFunc(outlines, func(a, b *outline) int { return cmp.Compare(a.constants[0], b.constants[0]) })
	return each(outlines, func(o *outline) object.CID { return o.file })
}

func notesOf(reader *olean.Reader, names *speller) ([]object.DeclarationNote, error) {
	found, err := reader.Notes()
	notes := make([]object.DeclarationNote, 0, len(found))
	for name, note := range found {
		doc := strings.TrimSpace(plaintext.Shorten(note.Doc, maxDoc))
		notes = append(notes, object.DeclarationNote{Name: names.spell(name), Line: note.Line, FirstLine: note.First, LastLine: note.Last, Doc: doc})
	}
	slices.SortFunc(notes, func(a, b object.DeclarationNote) int { return cmp.Compare(a.Name, b.Name) })
	return notes, err
}

// findNote returns the note of a constant, or else the lines of the declaration that Lean made it for.
func findNote(notes []object.DeclarationNote, name string) (note object.DeclarationNote, isOwn bool) {
	for _, spelling := range []string{name, Written(name)} {
		for parts := parse(spelling); len(parts) > 0; parts = parts[:len(parts)-1] {
			at, found := slices.BinarySearchFunc(notes, spell(parts), func(n object.DeclarationNote, name string) int { return cmp.Compare(n.Name, name) })
			if note = (object.DeclarationNote{Name: name}); found && notes[at].Name == name {
				return notes[at], notes[at].Line > 0
			} else if found {
				note.Line = notes[at].Line
				return note, false
			}
		}
	}
	return note, false
}
