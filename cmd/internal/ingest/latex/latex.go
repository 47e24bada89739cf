// Package latex reads a paper's theorem environments as candidate claims.
package latex

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	"github.com/mathclaim/mcl/cmd/internal/ingest/tex"
	"github.com/mathclaim/mcl/object"
)

// Format reads a paper as a source, its theorems as claims and its definitions as concepts.
var Format = ingest.Format{Name: name, Holds: "theorem environments", Units: []string{"claims", "definitions", "proofs"}, Read: read}

const name = "latex"

var (
	// asides assert nothing that could be proved.
	asides    = []string{"remark", "remarks", "example", "examples", "note", "notation", "convention", "assumption", "acknowledgement", "acknowledgment", "case", "step", "algorithm"}
	questions = []string{"conjecture", "question", "problem"}
	plurals   = map[string]string{
		"theorem": "theorems", "lemma": "lemmas", "proposition": "propositions", "corollary": "corollaries",
		"definition": "definitions", "conjecture": "conjectures",
	}
)

func read(in *ingest.Input) error {
	files := in.All(".tex", ".ltx")
	reached := map[string]bool{}
	// Main files go first. A fragment is read by itself only where there is none.
	mains := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return !in.Holds(file, `\begin{document}`) && !in.Holds(file, `\documentclass`) || in.Holds(file, "]{subfiles}")
	})
	if len(mains) == 0 {
		mains = files
	}
	allowed := in.Files(".tex", ".ltx")
	for _, file := range mains {
		if reached[file] || len(mains) > 1 && !slices.Contains(allowed, file) {
			continue
		}
		document, err := tex.Load(in, file)
		if err != nil {
			in.Fail(ingest.Place{File: file}, err)
			continue
		}
		for _, input := range document.Files {
			reached[input] = true
		}
		readPaper(in, document)
	}
	return in.Err()
}

type statement struct {
	*tex.Environment
	kind   string
	proofs []*tex.Environment
}

func statements(in *ingest.Input, d *tex.Document) []*statement {
	var all []*statement
	var last *statement
	byLabel := map[string]*statement{}
	for _, e := range d.Environments(in, func(name string) bool { return name == "proof" || d.Kind(name) != "" }) {
		kind := d.Kind(e.Name)
		switch {
		case e.Name == "proof":
			owner := last
			// As in \begin{proof}[Proof of Theorem \ref{main}].
			if _, reference, ok := strings.Cut(e.Title, "ref{"); ok {
				label, _, _ := strings.Cut(reference, "}")
				owner = cmp.Or(byLabel[label], last)
			}
			if owner == nil {
				in.Warn(e.Place, "this proof follows no statement")
			} else {
				owner.proofs = append(owner.proofs, e)
			}
		case slices.Contains(asides, kind):
			in.Count("asides_left", 1)
		default:
			last = &statement{Environment: e, kind: kind}
			all = append(all, last)
			for _, label := range ingest.Values(e.Marks, "label") {
				byLabel[label] = last
			}
		}
	}
	return all
}

func readPaper(in *ingest.Input, d *tex.Document) {
	all := statements(in, d)
	stem := strings.TrimSuffix(path.Base(d.Main), path.Ext(d.Main))
	title := cmp.Or(tex.Plain(d.Argument("title")), stem)
	if len(all) == 0 {
		in.Warn(ingest.Place{File: d.Main}, "the document has no theorem environments")
		return
	}
	// Every other paper is called main.tex, so the title is what tells papers apart.
	slug := cmp.Or(tex.Slug(title, 4), "paper")
	paper := d.Source(name, title, slug, d.Definitions(), &object.Source{Type: object.SourcePaper, Title: title})
	paper.Counts["papers"]++
	if !in.AddSource(paper) {
		return
	}
	seen := map[string]int{}
	for _, s := range all {
		labels := ingest.Distinct(ingest.Values(s.Marks, "label"))
		// Unlike its number, a statement's text stays the same when another is put before it.
		key := tex.Slug(s.kind, 2) + "-" + canon.Sum([]byte(ingest.OneLine(s.Text)))[:8]
		if len(labels) > 0 {
			key = labels[0]
		}
		if seen[key]++; seen[key] > 1 {
			key = fmt.Sprintf("%s-%d", key, seen[key])
			in.Warn(s.Place, "the same label or statement came before, so this one is %s", key)
			labels = nil
		}
		r := ingest.NewRecord(name, title+"#"+key, s.Place)
		r.Scope = slug
		s.fill(r, key, object.Citation{Source: ingest.ID(object.KindSource, name, title), Place: s.kind + " " + key + " in " + d.Relative(s.File)}).Aliases = labels
		r.Counts["proofs"] = len(s.proofs)
		in.Add(r)
	}
}

func (s *statement) fill(r *ingest.Record, key string, citation object.Citation) *ingest.Entity {
	r.Counts[cmp.Or(plurals[s.kind], "other_statements")]++
	r.Origin.Mentions = ingest.MentionsIn(s.Title + "\n" + s.Text)
	citations := []object.Citation{citation}
	if s.kind == "definition" {
		return r.Main(key, &object.Concept{Title: cmp.Or(s.Title, key), Description: s.Text, Citations: citations})
	}
	claim := &object.Claim{Text: cmp.Or(s.Text, s.Title), Title: s.Title, Citations: citations}
	if slices.Contains(questions, s.kind) {
		claim.Type = object.ClaimOpenQuestion
	}
	main := r.Main(key, claim)
	main.Tags = []string{"candidate", tex.Slug(s.kind, 2)}
	for i, proof := range s.proofs {
		r.OtherFiles = append(r.OtherFiles, proof.File)
		r.Report(fmt.Sprint("proof ", i), main, &object.Report{By: r.Scope, Label: "proved in prose", Original: r.Keep(proof.Text)})
	}
	return main
}
