package claims

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/object"
)

// cells holds a row's values by our names for the columns.
type cells map[string][]string

func (c cells) raw(column string) string {
	return strings.ReplaceAll(strings.Join(c[column], "\n"), "\r\n", "\n")
}

func (c cells) text(column string) string { return strings.TrimSpace(c.raw(column)) }

func (c cells) list(column string) []string {
	var items []string
	for item := range strings.FieldsFuncSeq(c.raw(column), func(r rune) bool { return strings.ContainsRune(",;|\n", r) }) {
		// Python writes a list as ['a', 'b'], but a lone prime belongs to its name.
		if item = strings.Trim(item, " []"); strings.HasPrefix(item, "'") {
			item = strings.Trim(item, "'")
		}
		items = append(items, norm.NFC.String(ingest.OneLine(strings.Trim(item, `"`))))
	}
	return ingest.Distinct(items)
}

func (r reader) sort(fields []ingest.Field) (known cells, others []object.Property, err error) {
	known = cells{}
	for _, field := range fields {
		column := r.columns.meaning(field.Name)
		if _, repeated := known[column]; repeated {
			return nil, nil, fmt.Errorf("there are two columns %s", column)
		} else if column != "" {
			known[column] = field.Values
			continue
		}
		for _, value := range field.Values {
			others = append(others, ingest.Properties(cmp.Or(ingest.Key(field.Name), field.Name), strings.TrimSpace(value))...)
		}
	}
	// The order of columns is no part of a claim.
	slices.SortStableFunc(others, func(a, b object.Property) int { return cmp.Compare(a.Name, b.Name) })
	return known, others, nil
}

func (r reader) add(at ingest.Place, fields []ingest.Field) error {
	row, others, err := r.sort(fields)
	if err != nil {
		return err
	}
	// A name is typed again later, and keyboards give composed letters.
	claimName, text := norm.NFC.String(row.text("name")), row.text("text")
	switch {
	case claimName == "":
		return object.Invalidf("the record has no %s", r.columns.theirs("name")).WithRemedy("name it")
	case row.text("lean") != "" && row.text("decl") != "":
		return object.Invalidf("%s has both a Lean statement and a declaration", claimName).WithRemedy("leave one of the two empty")
	case text == "" && row.text("lean") == "":
		return object.Invalidf("%s has no %s", claimName, r.columns.theirs("text")).WithRemedy("state it")
	}
	claimName = r.numbered(at, claimName, row)
	record := ingest.NewRecord(name, claimName, at)
	record.License, record.Origin.Mentions = row.text("license"), ingest.MentionsIn(text)
	claim := &object.Claim{Text: text, Properties: others}
	main := record.Main(claimName, claim)
	main.Tags = row.list("tags")
	subject, proof := main, ""
	if row.text("lean") != "" {
		var statement leantext.Statement
		if statement, proof, err = r.lean(record, row); err != nil {
			return fmt.Errorf("%s: %s", claimName, err.Error()) // a line of the Lean text is no line of the table
		}
		if text == "" {
			claim.Text, claim.Normalization = strings.TrimSpace(statement.Source), []string{"the table gives only the Lean statement"}
		}
		subject = record.Statement("statement", &object.Formalization{
			Source: record.Keep(statement.Source), Theorem: statement.Theorem, Needs: leantext.Needs(statement.Imports),
		})
		record.Counts["statements"]++
	} else {
		if decl := row.text("decl"); strings.ContainsAny(decl, ",;\n") || strings.Contains(decl, " ") && !strings.Contains(decl, "«") {
			return object.Invalidf("%s: %q is not the name of one declaration", claimName, decl).WithRemedy("give each declaration a row of its own")
		} else if decl != "" {
			subject = record.Statement("statement", &object.Formalization{Theorem: decl, Needs: "a check of its project"})
			record.Counts["statements"]++
		}
		claim.Properties = append(claim.Properties, ingest.Properties("theorem", row.text("theorem"), "header", row.text("header"), "proof", row.text("proof"))...)
	}
	if status := row.text("status"); status != "" || proof != "" {
		record.Report("status", subject, &object.Report{
			By: cmp.Or(row.text("reported_by"), "the table"), Label: cmp.Or(status, "proof given"), Proof: record.Keep(proof),
			Open: strings.EqualFold(status, "open"), Refutes: slices.Contains([]string{"disproved", "refuted"}, strings.ToLower(status)),
		})
	} else {
		claim.Properties = append(claim.Properties, ingest.Properties("reported_by", row.text("reported_by"))...)
	}
	if err := cmp.Or(r.link(record, object.EdgeDependsOn, row.list("depends_on")), r.link(record, object.EdgeOpenObligationOf, row.list("obligation_of"))); err != nil {
		return err
	}
	r.in.Add(record)
	return nil
}

// numbered tells apart rows of one name that state different things in Lean, as exercises from several books do.
func (r reader) numbered(at ingest.Place, claimName string, row cells) string {
	if row.text("lean") == "" {
		return claimName
	}
	statement := sha256.Sum256([]byte(row.text("header") + "\x00" + row.text("lean")))
	if !slices.Contains(r.statements[claimName], statement) {
		r.statements[claimName] = append(r.statements[claimName], statement)
	}
	place := slices.Index(r.statements[claimName], statement)
	if place == 0 {
		return claimName
	}
	numbered := fmt.Sprintf("%s-%d", claimName, place+1)
	r.in.Warn(at, "an earlier row with another statement is called %s, so this one is %s", claimName, numbered)
	return numbered
}

// link finds each name among the store's claims, or else expects it in the tables.
func (r reader) link(record *ingest.Record, kind object.EdgeType, targets []string) error {
	for _, target := range targets {
		named, err := r.in.Store.Named(target, object.KindClaim)
		switch {
		case err != nil:
			return err
		case len(named) == 1:
			record.Link(kind, named[0].Entity, "")
		default:
			record.Link(kind, ingest.ID(object.KindClaim, name, target), "")
		}
	}
	return nil
}

var (
	leanFile     = regexp.MustCompile(`^[^\s:=()]+\.lean$`)
	notInName    = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	firstExample = regexp.MustCompile(`(?m)^example\b`)
)

// leanText returns a cell's Lean, which may be in a file beside the table.
func (r reader) leanText(record *ingest.Record, cell string) (string, error) {
	if !leanFile.MatchString(strings.TrimSpace(cell)) {
		return cell, nil
	}
	file := strings.ReplaceAll(strings.TrimSpace(cell), `\`, "/")
	if !path.IsAbs(file) {
		file = path.Join(path.Dir(record.File), file)
	}
	record.OtherFiles = append(record.OtherFiles, file)
	return r.in.Text(file)
}

func (r reader) lean(record *ingest.Record, row cells) (statement leantext.Statement, proof string, err error) {
	source, err := r.leanText(record, row.text("lean"))
	if err != nil {
		return statement, "", err
	}
	header, theorem := row.text("header"), row.text("theorem")
	if header != "" {
		header += "\n\n"
	}
	statement, err = leantext.Complete(header+source, theorem)
	if errors.Is(err, leantext.ErrNoTheorem) {
		if source, err = asTheorem(source, cmp.Or(theorem, "claim_"+notInName.ReplaceAllString(record.Origin.ID, "_"))); err == nil {
			statement, err = leantext.Complete(header+source, theorem)
		}
	}
	if err != nil || row.text("proof") == "" {
		return statement, statement.Proof, err
	}
	if proof, err = r.leanText(record, row.raw("proof")); err != nil {
		return statement, "", err
	}
	if _, err := leantext.Complete(proof, statement.Theorem); err != nil {
		proof, err = statement.WithProof(proof)
		return statement, proof, err
	}
	if !strings.HasPrefix(proof, strings.TrimSpace(header)) {
		proof = header + proof
	}
	return statement, proof, nil
}

// asTheorem names an example, or a bare proposition.
func asTheorem(source, theorem string) (string, error) {
	f, err := leantext.Parse(source)
	if err != nil {
		return "", err
	}
	if at := firstExample.FindStringIndex(f.Code); at != nil {
		return source[:at[0]] + "theorem " + theorem + source[at[1]:], nil
	}
	if len(f.Commands()) > 0 {
		return "", leantext.ErrNoTheorem
	}
	return "theorem " + theorem + " :\n    " + strings.ReplaceAll(source, "\n", "\n    "), nil
}
