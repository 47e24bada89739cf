package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A Relation says what the statement hashes of two formalizations show.
type Relation string

// The relations. Different statements may still be equivalent.
const (
	Same      Relation = "same"
	Different Relation = "different"
	Unknown   Relation = "unknown" // Lean has not read one of them
)

// Values lists the relations.
func (Relation) Values() []string { return []string{string(Same), string(Different), string(Unknown)} }

// A Side is one of two compared formalizations.
type Side struct {
	Name          string          `json:"name"`
	Entity        object.EntityID `json:"entity"`
	CID           object.CID      `json:"cid"`
	Theorem       string          `json:"theorem"`
	StatementHash string          `json:"statement_hash"`
	Rendering     string          `json:"rendering"`
}

// A Comparison shows how two statements differ.
type Comparison struct {
	Relation Relation `json:"relation"`
	Left     Side     `json:"left"`
	Right    Side     `json:"right"`
	// Notes names differences of environment, imports and auto-bound variables.
	Notes []string `json:"notes"`
	// StatementDiff compares what Lean read, and SourceDiff the files, as unified diffs.
	StatementDiff string `json:"statement_diff,omitempty"`
	SourceDiff    string `json:"source_diff,omitempty"`
}

// Compare compares two versions of formalizations by what they record. It runs no Lean.
func (e Engine) Compare(left, right object.Record) (Comparison, error) {
	a, sourceA, errA := e.statement(left)
	b, sourceB, errB := e.statement(right)
	if err := cmp.Or(errA, errB); err != nil {
		return Comparison{}, err
	}
	c := Comparison{Relation: Different, Left: a.side, Right: b.side, Notes: []string{}}
	c.SourceDiff = unified(c.Left.Name, sourceA, c.Right.Name, sourceB)
	switch {
	case !a.Elaborated() || !b.Elaborated():
		c.Relation = Unknown
	case a.StatementHash == b.StatementHash:
		c.Relation = Same
	case a.Rendering == b.Rendering:
		c.Notes = append(c.Notes, "they print alike, so they differ in a definition that they reach or in an implicit argument")
	default:
		c.StatementDiff = unified(c.Left.Name, a.Rendering, c.Right.Name, b.Rendering)
	}
	c.noteLists("imports", a.Imports, b.Imports)
	c.noteLists("leaves it to Lean to bind", a.AutoBound, b.AutoBound)
	pinsA, errA := e.pins(a.Environment)
	pinsB, errB := e.pins(b.Environment)
	c.noteLists("uses", pinsA, pinsB)
	return c, cmp.Or(errA, errB)
}

type compared struct {
	*object.Formalization
	side Side
}

func (e Engine) statement(version object.Record) (statement compared, source string, err error) {
	found, err := e.open(version)
	if err != nil {
		return compared{}, "", err
	}
	f, ok := as[*object.Formalization](found)
	if !ok {
		return compared{}, "", unreadable(version)
	}
	statement = compared{f, Side{found.name(), version.Entity, version.CID, f.Theorem, f.StatementHash, f.Rendering}}
	source, err = e.file(f.Source)
	return statement, source, err
}

// CodeRestricted means that the content is restricted or withheld.
const CodeRestricted = "restricted"

func unreadable(version object.Record) error {
	return object.Errorf(object.No, CodeRestricted, "the %s %s is restricted or withheld", version.Of, version.Label()).
		WithObject(version.Ref()).WithRemedy("ask the store's owner, who can read restricted content on the command line")
}

// file returns a file's text, which is empty if there is none or it is withheld.
func (e Engine) file(c object.CID) (string, error) {
	if c.IsZero() {
		return "", nil
	}
	content, err := object.LoadFile(e.View, c)
	if object.HasCode(err, object.CodeMissingObject) {
		return "", nil
	}
	return strings.ToValidUTF8(string(content), "\uFFFD"), err
}

func unified(nameA, a, nameB, b string) string {
	lines := func(text string) []byte {
		return []byte(strings.TrimRight(string(plaintext.Normalize([]byte(text))), "\n") + "\n")
	}
	if a == "" || b == "" {
		return ""
	}
	_, changes, _ := strings.Cut(string(diff.Diff(nameA, lines(a), nameB, lines(b))), "\n") // after the line that names the command
	return changes
}

func (c *Comparison) noteLists(verb string, left, right []string) {
	for _, side := range []struct {
		which       string
		own, others []string
	}{{"first", left, right}, {"second", right, left}} {
		if only := slices.DeleteFunc(slices.Clone(side.own), func(item string) bool { return slices.Contains(side.others, item) }); len(only) > 0 {
			c.Notes = append(c.Notes, fmt.Sprintf("only the %s %s %s", side.which, verb, strings.Join(only, ", ")))
		}
	}
}

// pins describes an environment: Lean's version, then each dependency and option.
func (e Engine) pins(environment object.CID) ([]string, error) {
	if environment.IsZero() {
		return nil, nil
	}
	env, err := optional[*object.Environment](e.View, environment)
	if env == nil {
		return nil, err
	}
	pins := []string{"Lean " + env.LeanVersion}
	for _, dependency := range env.Dependencies {
		pins = append(pins, dependency.Name+"@"+cmp.Or(dependency.Revision, "unpinned"))
	}
	for _, option := range env.Options {
		pins = append(pins, option.Name+"="+option.Value)
	}
	return pins, nil
}
