package object

import "cmp"

// The kinds of [Module], [Snapshot] and [ModuleNotes].
const (
	KindModule      Kind = "module"
	KindSnapshot    Kind = "snapshot"
	KindModuleNotes Kind = "module_notes"
)

func init() {
	register[Module]()
	register[Snapshot]()
	register[ModuleNotes]()
}

// A Module is Lean code as a kernel reads it: a built module, the part of one
// that a result reaches, or the terms of a submitted file.
type Module struct {
	Name    string   `json:"name"`
	Imports []string `json:"imports,omitempty"`
	// Declarations are files, each one constant or one inductive block in the encoding of package kernel.
	// They cite one another by name, so an edit makes one new file.
	Declarations []CID `json:"declarations,omitempty"`
	// Includes are modules that travel with this one, so that it need not import them.
	Includes []CID `json:"includes,omitempty"`
}

// Kind returns [KindModule].
func (*Module) Kind() Kind { return KindModule }

func (m *Module) validate() error { return require(KindModule, "name", hasText(m.Name)) }

// A Snapshot is a whole project as it was built. It says nothing of what holds.
type Snapshot struct {
	Project     string `json:"project"`
	Environment CID    `json:"environment"`
	// Commit is empty outside git. Dirty means that the sources differed from it.
	Commit string `json:"commit,omitempty"`
	Dirty  bool   `json:"dirty,omitempty"`
	// Libraries marks what a self-contained release brings of the environment: Lean's own library and the dependencies.
	Libraries bool `json:"libraries,omitempty"`
	// Modules are in order of name.
	Modules []SnapshotModule `json:"modules"`
}

// A SnapshotModule is one module of a [Snapshot].
type SnapshotModule struct {
	Name string `json:"name"`
	// File is the path of its source within the project.
	File   string `json:"file,omitempty"`
	Module CID    `json:"module"`
	Notes  CID    `json:"notes,omitzero"`
}

// Kind returns [KindSnapshot].
func (*Snapshot) Kind() Kind { return KindSnapshot }

func (s *Snapshot) validate() error {
	return cmp.Or(require(KindSnapshot, "project", hasText(s.Project)), require(KindSnapshot, "environment", !s.Environment.IsZero()))
}

// ModuleNotes hold what people read of a module and no kernel does, so that a new comment changes no declaration.
type ModuleNotes struct {
	Notes []DeclarationNote `json:"notes"`
}

// A DeclarationNote tells where a constant was written, and what its docstring says.
type DeclarationNote struct {
	Name string `json:"name"`
	// Line is that of its name. FirstLine and LastLine span its whole command.
	Line      int    `json:"line,omitempty"`
	FirstLine int    `json:"first_line,omitempty"`
	LastLine  int    `json:"last_line,omitempty"`
	Doc       string `json:"doc,omitempty"`
}

// Kind returns [KindModuleNotes].
func (*ModuleNotes) Kind() Kind { return KindModuleNotes }
