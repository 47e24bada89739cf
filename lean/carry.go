package lean

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// carrying asks for terms that hold what they reach in some libraries.
type carrying struct {
	terms     []byte
	theorem   string
	libraries moduleSet
	// module declares the theorem, if the terms do not.
	module        string
	statementOnly bool
}

type carried struct {
	Terms string   `json:"terms"`
	Uses  []string `json:"uses"`
}

func (j *Judge) carry(ctx context.Context, env Environment, c carrying, limits Limits) (carried, error) {
	imports := []string{c.module}
	if c.module == "" {
		var err error
		imports, err = importsOf(c.terms)
		if !slices.ContainsFunc(imports, c.libraries.has) {
			return carried{Terms: string(c.terms)}, err
		}
	}
	args := struct {
		termsArgs
		Libraries []string `json:"libraries"`
		Imports   []string `json:"imports"`
		Statement bool     `json:"statement"`
	}{termsArgs{string(c.terms), c.theorem}, c.libraries, imports, c.statementOnly}
	var result carried
	_, err := j.askChecker(ctx, env, c.terms, limits, "carry", args, &result)
	return result, err
}

// detach makes a statement fit to store: it needs the user's project no more, and lists
// its definitions. The module declares its theorem, if its terms do not.
func (j *Judge) detach(ctx context.Context, env Environment, s Statement, module string, limits Limits) (Statement, error) {
	var definitions string
	if _, err := j.askChecker(ctx, env, s.Terms, limits, "definitions", termsArgs{string(s.Terms), s.Theorem}, &definitions); err != nil {
		return Statement{}, statementError(err)
	}
	own, err := j.carry(ctx, env, carrying{s.Terms, s.Theorem, env.roots(isOwn), module, true}, limits)
	if err != nil {
		return Statement{}, statementError(err)
	}
	s.Terms, s.Definitions = []byte(own.Terms), []byte(definitions)
	return s, nil
}

// SelfContained returns terms that hold all that they reach in env's libraries, so
// that the toolchain alone can replay them. Statement hashes stay the same. For the
// terms of a [Statement], statementOnly leaves out the proof of a library's theorem.
func (j *Judge) SelfContained(ctx context.Context, env Environment, terms []byte, theorem string, statementOnly bool, limits Limits) ([]byte, error) {
	libraries := env.roots(func(Library) bool { return true })
	all, err := j.carry(ctx, env, carrying{terms: terms, theorem: theorem, libraries: libraries, statementOnly: statementOnly}, limits)
	return []byte(all.Terms), libraryError(err, "the library terms of "+theorem+" could not be written")
}

// libraryError turns a refusal to read built modules into an error for the user.
func libraryError(err error, what string) error {
	var r *refusal
	if !errors.As(err, &r) {
		return err
	}
	if r.Reason == object.ReasonResourceLimit {
		return object.Errorf(object.Unknown, string(r.Reason), "%s: %s", what, r.explain(proofFile)).WithRemedy("raise --timeout or --memory")
	}
	return object.Errorf(object.Unknown, string(object.ReasonUnavailable), "%s: %s", what, r.explain(proofFile)).
		WithRemedy("run `lake build` in the project, with the Lean that its lean-toolchain names")
}

// madeByLean matches the end of a name that Lean gave to a part of a declaration.
var madeByLean = regexp.MustCompile(`\.(?:_|match_\d|proof_\d).*$`)

// ChangedDefinitions compares two [Statement.Definitions] and names, dependencies
// first, the declarations whose own text differs. The theorem itself can be one.
// Lists whose hashes differ in length were made in different ways, and show no change.
func ChangedDefinitions(before, after []byte) []string {
	hashes := map[string]string{}
	for line := range strings.Lines(string(before)) {
		hash, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		hashes[name] = hash
	}
	var changed []string
	for line := range strings.Lines(string(after)) {
		hash, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if old, known := hashes[name]; known && len(old) == len(hash) && old != hash {
			if name = printable(madeByLean.ReplaceAllString(name, "")); !slices.Contains(changed, name) {
				changed = append(changed, name)
			}
		}
	}
	return changed
}
