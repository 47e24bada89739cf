package object

import "slices"

// KindEnvironment is the kind of [Environment].
const KindEnvironment Kind = "environment"

// An Environment pins what a statement means: Lean and every library. The
// platform, trust profile and limits belong to evidence, so that a release
// replays on another system.
type Environment struct {
	LeanVersion  string       `json:"lean_version"`
	LeanCommit   string       `json:"lean_commit,omitempty"`
	Dependencies []Dependency `json:"dependencies,omitempty"`
	// Configuration holds the SHA-256 of each project file that shapes the build.
	Configuration []Property `json:"configuration,omitempty"`
	// Options are Lean's, in order of name, for reading statement and proof files. Stored terms need none.
	Options []Property `json:"options,omitempty"`
}

// A Dependency is one library of an environment.
type Dependency struct {
	Name     string `json:"name"`
	URL      string `json:"url,omitempty"`
	Revision string `json:"revision,omitempty"`
	// Unpinned says why URL and Revision do not determine the library.
	Unpinned string `json:"unpinned,omitempty"`
	// SubDir is the library's folder in its repository, if that is not the top one.
	SubDir string `json:"sub_dir,omitempty"`
}

func init() { register[Environment]() }

// Kind returns [KindEnvironment].
func (*Environment) Kind() Kind { return KindEnvironment }

func (e *Environment) needsSchema2() bool {
	return len(e.Options) > 0 || slices.ContainsFunc(e.Dependencies, func(d Dependency) bool { return d.SubDir != "" })
}

func (e *Environment) validate() error {
	return require(KindEnvironment, "Lean version", e.LeanVersion != "")
}

// Unpinned returns the dependencies that a stranger could not get again.
func (e *Environment) Unpinned() []Dependency {
	var loose []Dependency
	for _, d := range e.Dependencies {
		if d.Unpinned != "" || d.URL == "" || d.Revision == "" {
			loose = append(loose, d)
		}
	}
	return loose
}
