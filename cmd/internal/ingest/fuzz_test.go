package ingest_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/arxiv"
	"github.com/mathclaim/mcl/cmd/internal/ingest/bibtex"
	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/ingest/canon"
	"github.com/mathclaim/mcl/cmd/internal/ingest/claims"
	"github.com/mathclaim/mcl/cmd/internal/ingest/conjectures"
	"github.com/mathclaim/mcl/cmd/internal/ingest/erdos"
	"github.com/mathclaim/mcl/cmd/internal/ingest/latex"
	"github.com/mathclaim/mcl/cmd/internal/ingest/mathcorpus"
	"github.com/mathclaim/mcl/cmd/internal/ingest/mcip"
	"github.com/mathclaim/mcl/cmd/internal/ingest/oeis"
	"github.com/mathclaim/mcl/cmd/internal/ingest/proofsearch"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// memory is a store without a disk, which is what lets a fuzzer run quickly.
type memory struct {
	*object.Catalog
	blocks object.Blocks
	bodies []object.Body
}

func newMemory() *memory {
	blocks := object.Blocks{}
	return &memory{Catalog: object.NewCatalog(blocks), blocks: blocks}
}

func (m *memory) Named(string, ...object.Kind) ([]index.Named, error) { return nil, nil }

func (m *memory) Put(block object.Block) error { return m.blocks.Put(block) }

func (m *memory) Write(v object.Version, body object.Body) (head object.Record, changed bool, err error) {
	heads, err := m.Heads(v.Entity)
	if err != nil {
		return head, false, err
	}
	if v.Body, err = object.Save(m.blocks, body); err != nil {
		return head, false, err
	}
	if len(heads) > 0 && heads[0].Body == v.Body && v.Restricted {
		return heads[0], false, nil
	} else if len(heads) > 0 {
		v.Parents = []object.Mention{{CID: heads[0].CID}}
	}
	v.Actor.Name, m.bodies = "alice", append(m.bodies, body)
	c, err := object.Save(m.blocks, &v)
	head = object.Record{CID: c, Version: &v}
	return head, true, errors.Join(err, m.Add(head))
}

func (m *memory) take(t *testing.T, format ingest.Format, file string, data []byte) (*ingest.Result, error) {
	t.Helper()
	tree := &ingest.Tree{FS: fstest.MapFS{file: {Data: data}}, Dir: "/root", File: file}
	plan, err := ingest.Prepare(t.Context(), format, tree, m, ingest.Options{KeepGoing: true})
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	result, err := plan.Commit(func(write func(ingest.Writer) error) error { return write(m) })
	if err != nil {
		t.Fatalf("what was validated could not be written: %v", err)
	}
	return result, nil
}

// fuzz holds a reader to its promises: bad input gets a remedy, nothing gains trust, and importing again changes nothing.
func fuzz(f *testing.F, format ingest.Format, seeds map[string]string) {
	f.Helper()
	files := slices.Sorted(maps.Keys(seeds))
	for i, file := range files {
		f.Add(uint(i), []byte(seeds[file]))
	}
	f.Fuzz(func(t *testing.T, which uint, data []byte) {
		store, file := newMemory(), files[which%uint(len(files))]
		if _, err := store.take(t, format, file, data); err != nil {
			if known, ok := errors.AsType[*object.Error](err); !ok || known.Class != object.BadInput || known.Remedy == "" || string(data) == seeds[file] {
				t.Fatalf("%#v", err)
			}
			return
		}
		for _, body := range store.bodies {
			evidence, isEvidence := body.(*object.Evidence)
			statement, isStatement := body.(*object.Formalization)
			if isEvidence && (evidence.Type != object.EvidenceReport || evidence.Result == object.Accepted) ||
				isStatement && statement.Elaborated() || body.Kind() == object.KindReview {
				t.Fatalf("an import made %#v", body)
			}
		}
		if again, err := store.take(t, format, file, data); err != nil || again.Added+again.Updated+again.Retracted > 0 {
			t.Fatalf("the second import gave %+v, %v", again, err)
		}
	})
}

func FuzzClaims(f *testing.F) {
	fuzz(f, claims.Format, map[string]string{
		"a.csv":   "Title\nname;text;lean;proof;depends_on\na;\"x\"\"\ny\";theorem t : 1 = 1 := by;rfl;b\nb;z;1 < 2;;\n",
		"a.jsonl": `{"name":"a","text":"x","tags":["t"],"n":{"k":1}}` + "\n" + `{"name":"b","lean":"example : True := trivial"}`,
		"a.yaml":  "- &a {name: a, text: x, tags: [t]}\n- {<<: *a, name: b}\n",
	})
}

const document = `\newtheorem{t}{Theorem}\def\b{\begin{t}}\newcommand{\R}[1]{#1}\title{Erd\H{o}s $x$}\author{a \and b}
\begin{definition}[D]\label{d}\lean{D}x\end{definition} % c
\b\label{t}\uses{d}\leanok y \verb|%|\begin{proof}\proves{t}\uses{e}z\end{proof}\end{t}\iffalse a\fi`

func FuzzBlueprint(f *testing.F) { fuzz(f, blueprint.Format, map[string]string{"web.tex": document}) }

func FuzzLaTeX(f *testing.F) { fuzz(f, latex.Format, map[string]string{"paper.tex": document}) }

func FuzzBibTeX(f *testing.F) {
	fuzz(f, bibtex.Format, map[string]string{"a.bib": "@string{j={J}}\n@book{k, author={B, {\\\"A} and C}, title=\"T{\"}\" # j, year=1}\n@misc(m, crossref={k})"})
}

func FuzzConjectures(f *testing.F) {
	fuzz(f, conjectures.Format, map[string]string{"A.lean": `/-! # T -/
namespace A.B
def d := "s"
open X in
/-- Q -/
@[simp, category research open, AMS 5]
theorem q (n : Nat) : answer(sorry) ↔ let x := d; x = 'c' := by sorry
@[category test] lemma r : f answer(1) ↔ answer(True) := q
end A.B`})
}

func FuzzErdos(f *testing.F) {
	fuzz(f, erdos.Format, map[string]string{"problems.yaml": "- number: \"1\"\n  status: {state: open (Lean)}\n  oeis: [A000001]\n  tags: [a b]\n"})
}

func FuzzOEIS(f *testing.F) {
	fuzz(f, oeis.Format, map[string]string{"a.seq": "%I A000001 M0001 #1 Jan\n%S A000001 1,-2\n%N A000001 N.\n%Y A000001 A000002\n%K A000001 dead\n%A A000001 _a_\n"})
}

func FuzzArXiv(f *testing.F) {
	fuzz(f, arxiv.Format, map[string]string{
		"atom.xml": `<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>abs/math/0000001v2</id><title>T</title><author><name>a</name></author></entry></feed>`,
		"oai.xml": `<record xmlns="http://www.openarchives.org/OAI/2.0/"><header><identifier>oai:2001.00001</identifier></header>
			<metadata><arXivRaw><title>T</title><authors>a (x) and b</authors><version version="v1"/></arXivRaw></metadata></record>`,
	})
}

func FuzzMathCorpus(f *testing.F) {
	// A row of a public export has no hash to recompute, so the fuzzer gets past it.
	fuzz(f, mathcorpus.Format, map[string]string{"rows.jsonl": `{"packet_id":"a.v1","packet_version":"1","title":"T","domain":"d","level":"l",` +
		`"kind":"concept","status":"failed_attempt","formal_statement_pp":"theorem t : True","split":"train","proof_body_redacted":false,` +
		`"source_provenance":{"source_kind":"k","authors":[],"statement_fidelity":"f"},"trust":{"rung":0,"proof_authority":"none"},` +
		`"training":{"eligibility":"quarantined"},"attempts":[{"outcome":"failed"}],"hashes":{"packet_sha256":"` + canon.Sum(nil) + `"}}`})
}

func FuzzMCIP(f *testing.F) {
	record := canon.Object{
		"schema_version": "1.0.0", "record_type": "literature_source", "record_id": "r", "packet_id": "a.v1", "environment_hash": "e",
		"created_at": "2026-01-01T00:00:00Z", "trust_status": "quarantined", "export_eligibility": "public", "title": "T",
	}
	record["record_hash"] = canon.RecordHash(record)
	alone := string(canon.Marshal(record))
	fuzz(f, mcip.Format, map[string]string{
		"record.json": alone,
		"bundle.json": `{"mcip_version":"1.0.0","bundle_id":"b","created_at":"2026-01-01T00:00:00Z","records":[` + alone + `]}`,
	})
}

func FuzzProofSearch(f *testing.F) {
	const episode = "b339d9ff-829c-483f-97ec-fcbb03e0a485"
	seeds := map[string]string{}
	for _, file := range []string{"manifest.tsv", "full/" + episode + ".md", "training/" + episode + ".json", "public_summary/" + episode + ".json"} {
		data, err := os.ReadFile(filepath.Join("../../../fixtures/pilots/d/erdos-647/dossiers/exports", file))
		if err != nil {
			f.Fatal(err)
		}
		seeds[file] = string(data)
	}
	fuzz(f, proofsearch.Format, seeds)
}
