package claims

import (
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

// known lists the columns that mean something. Any other is kept as a property of the claim.
var known = []string{"name", "text", "lean", "decl", "theorem", "license", "tags", "header", "proof", "status", "reported_by", "depends_on", "obligation_of"}

// columns maps the file's names for columns to ours.
type columns struct {
	ours map[string]string
	met  map[string]bool
}

// parseColumns reads OURS=THEIRS. The other order is understood wherever it is clear.
func parseColumns(pairs []string) (columns, error) {
	c := columns{ours: map[string]string{}, met: map[string]bool{}}
	for _, pair := range pairs {
		left, right, _ := strings.Cut(pair, "=")
		ours, theirs := ingest.Key(left), ingest.Key(right)
		if !slices.Contains(known, ours) {
			ours, theirs = theirs, ours
		}
		if !slices.Contains(known, ours) || theirs == "" {
			return c, object.Invalidf("--map %s does not name a column of claims", pair).
				WithRemedy("write COLUMN=YOURS, as in --map text=informal_statement; the columns are %s", strings.Join(known, ", "))
		}
		c.ours[theirs] = ours
	}
	return c, nil
}

// meaning returns our name for one of the file's columns, or "".
func (c columns) meaning(column string) string {
	key := ingest.Key(column)
	if ours, mapped := c.ours[key]; mapped {
		c.met[key] = true
		return ours
	}
	if key == "licence" {
		key = "license"
	}
	for _, replaced := range c.ours {
		if replaced == key {
			return ""
		}
	}
	if slices.Contains(known, key) {
		return key
	}
	return ""
}

// hasClaims reports whether these are the columns of a table of claims.
func (c columns) hasClaims(names []string) bool {
	has := func(ours string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return c.meaning(name) == ours })
	}
	return has("name") && (has("text") || has("lean"))
}

// fromBenchmark gives our names to the fields of miniF2F and ProofNet, in a row that otherwise holds no claim.
func (c columns) fromBenchmark(fields []ingest.Field) []ingest.Field {
	if c.hasClaims(names(fields)) {
		return fields
	}
	for i, field := range fields {
		switch field.Name {
		case "formal_statement":
			fields[i].Name = "lean"
		case "informal_prefix":
			docstring := strings.TrimSpace(strings.Join(field.Values, "\n"))
			fields[i] = ingest.Field{Name: "text", Values: []string{strings.TrimSuffix(strings.TrimPrefix(docstring, "/--"), "-/")}}
		}
	}
	return fields
}

// theirs returns the file's name for one of our columns.
func (c columns) theirs(ours string) string {
	for theirs, mapped := range c.ours {
		if mapped == ours {
			return theirs
		}
	}
	return ours
}

func (c columns) unmet() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.ours)), func(theirs string) bool { return c.met[theirs] })
}

func (c columns) missing(found string) error {
	return object.Invalidf("no column is called %s, or none %s; %s", c.theirs("name"), c.theirs("text"), found).
		WithRemedy("say which columns they are, as in --map name=id --map text=statement")
}
