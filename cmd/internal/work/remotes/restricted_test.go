package remotes_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/arxiv"
	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	tables "github.com/mathclaim/mcl/cmd/internal/ingest/claims"
	"github.com/mathclaim/mcl/cmd/internal/ingest/latex"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/exports"
	"github.com/mathclaim/mcl/cmd/internal/work/fsck"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	"github.com/mathclaim/mcl/cmd/internal/work/remotes"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
	"github.com/mathclaim/mcl/verify"
)

// secret does not compress, so it shows in the database's files too. It is also a Lean name.
const secret = "q7x2vk9zw4jp8mh3"

type importWriter struct {
	index.View
	to *work.Writer
}

func (w importWriter) Put(block object.Block) error { return w.to.Tx.Put(block) }

func (w importWriter) Write(v object.Version, body object.Body) (object.Record, bool, error) {
	written, err := w.to.Put(work.Draft{Entity: v.Entity, Name: v.Name, Body: body, About: v.About, License: v.License, Restricted: v.Restricted, Origin: v.Origin})
	return written.Record, written.Changed, err
}

// importFiles takes pairs of a name and a content.
func importFiles(t *testing.T, s *work.Store, format ingest.Format, pairs ...string) {
	dir := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		Check(os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o600))
	}
	tree := Must(ingest.OpenTree(dir))
	defer tree.Close()
	plan := Must(ingest.Prepare(t.Context(), format, tree, s.View, ingest.Options{License: "CC0-1.0"}))
	defer plan.Close()
	Must(plan.Commit(func(write func(ingest.Writer) error) error {
		return s.Write(func(w *work.Writer) error { return write(importWriter{w.View, w}) })
	}))
}

func say(t *testing.T, s *work.Store, name, words string) claims.Added {
	return Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: name, Text: words, Marks: claims.Marks{License: "CC0-1.0"}}))
}

func restrict(s *work.Store, ref string) {
	Must(claims.Mark(s, ref, claims.Marking{Marks: claims.Marks{Restricted: true}}))
}

func takeDown(t *testing.T, s *work.Store, ref string) remotes.TakenDown {
	Reopen(s) // as the command does; an open database keeps its old logs for reuse
	return Must(remotes.TakeDown(t.Context(), s, ref, Must(s.Root.JournalKey())))
}

const (
	table    = "name,text\nopen,Anyone may read this.\nhidden,It says " + secret + ".\n"
	preamble = `\documentclass{article}\newtheorem{theorem}{Theorem}\title{On sums}\begin{document}`
	theorems = `\begin{theorem}\label{open}Anyone may read this.\end{theorem} \begin{theorem}\label{hidden}It says ` + secret + `.\end{theorem}`
	proof    = `\begin{proof}By ` + secret + `.\end{proof}`
)

// plantings each put the secret in a store as part of what is named "hidden", or of what they return.
var plantings = map[string]func(*testing.T, *work.Store) string{
	"a row of a table": func(t *testing.T, s *work.Store) string {
		importFiles(t, s, tables.Format, "claims.csv", table)
		return "hidden"
	},
	"a row of a chunked table": func(t *testing.T, s *work.Store) string {
		var rows strings.Builder
		for i := range 30 {
			fmt.Fprintf(&rows, "long-%d,%s\n", i, strings.Repeat("many words ", 4000))
		}
		importFiles(t, s, tables.Format, "claims.csv", table+rows.String())
		return "hidden"
	},
	"a row that came again in a longer table": func(t *testing.T, s *work.Store) string {
		importFiles(t, s, tables.Format, "claims.csv", table)
		importFiles(t, s, tables.Format, "more-claims.csv", table+"new,A later row.\n")
		return "hidden"
	},
	"a row after one that came restricted": func(t *testing.T, s *work.Store) string {
		importFiles(t, s, tables.Format, "claims.csv", "name,text,restricted\nfirst,Private.,true\nhidden,It says "+secret+".,false\nopen,Anyone may read this.,false\n")
		return "hidden"
	},
	"a theorem of a paper": func(t *testing.T, s *work.Store) string {
		importFiles(t, s, latex.Format, "main.tex", preamble+`\input{body}\input{appendix}\end{document}`, "body.tex", theorems, "appendix.tex", proof)
		return "hidden"
	},
	"a node of a blueprint": func(t *testing.T, s *work.Store) string {
		importFiles(t, s, blueprint.Format, "content.tex", `\input{body}\input{appendix}`, "body.tex", theorems, "appendix.tex", proof)
		return "hidden"
	},
	"a paper's own prose": func(t *testing.T, s *work.Store) string {
		importFiles(t, s, latex.Format, "main.tex", preamble+`\input{prose}\begin{theorem}\label{open}Anyone may read this.\end{theorem}\end{document}`, "prose.tex", secret)
		return "on-sums"
	},
	"an abstract from arXiv": func(t *testing.T, s *work.Store) string {
		importFiles(t, s, arxiv.Format, "arxiv.xml", `<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>http://arxiv.org/abs/2401.00001v1</id><title>On sums</title><summary>`+secret+`</summary></entry></feed>`)
		say(t, s, "open", "Anyone may read this.")
		Must(claims.Cite(s, "open", "arXiv:2401.00001", ""))
		return "arXiv:2401.00001"
	},
	"a record that another keeps whole": func(t *testing.T, s *work.Store) string {
		importFiles(t, s, ingest.Format{Name: "pair", Read: func(in *ingest.Input) error {
			open, hidden := ingest.NewRecord("pair", "1", ingest.Place{File: "pair.txt"}), ingest.NewRecord("pair", "2", ingest.Place{File: "pair.txt"})
			open.Main("open", &object.Claim{Text: "Anyone may read this.", Original: open.Keep(table)})
			hidden.Main("hidden", &object.Claim{Text: secret})
			in.Add(open)
			in.Add(hidden)
			return in.Err()
		}}, "pair.txt", table)
		return "hidden"
	},
	"a part of a record": func(t *testing.T, s *work.Store) string {
		importFiles(t, s, ingest.Format{Name: "parts", Read: func(in *ingest.Input) error {
			r := ingest.NewRecord("parts", "1", ingest.Place{File: "parts.txt"})
			r.Main("open", &object.Claim{Text: "Anyone may read this.", Original: r.Keep("this record has " + secret)})
			r.Statement("lean", &object.Formalization{Theorem: "t", Source: r.Keep(secret), Needs: "nothing"}).Name = "hidden"
			in.Add(r)
			return in.Err()
		}}, "parts.txt", table)
		return "hidden"
	},
}

// quotings are the same, for what repeats a restricted entity and is not erased with it.
var quotings = map[string]func(*testing.T, *work.Store) string{
	"an edge's notes": func(t *testing.T, s *work.Store) string {
		say(t, s, "open", "Anyone may read this.")
		say(t, s, "hidden", "Private.")
		Must(claims.Relate(s, claims.Relation{Ref: "open", Relation: object.EdgeDependsOn, To: "hidden", Notes: secret}))
		return "hidden"
	},
	"a proof file": func(t *testing.T, s *work.Store) string {
		State(t, s, "open", "theorem t ("+secret+" : Nat) : 0 ≤ "+secret)
		Prove(t, s, "open", "omega")
		return "open/lean"
	},
	"a quotation": func(t *testing.T, s *work.Store) string {
		marks := claims.Marks{License: "CC0-1.0"}
		say(t, s, "open", "Anyone may read this.")
		Must(claims.PutSource(s, claims.Source{Ref: "hidden", Title: "A letter", Text: secret}, marks, false))
		Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: "cites", Text: "As it says.", Cites: claims.Cites{Source: "hidden", Quote: secret}, Marks: marks}))
		return "hidden"
	},
}

// describe writes all that can be made of a pack into dir.
func describe(t *testing.T, s *work.Store, path, dir string) {
	ctx, from := t.Context(), packs.Source{Pack: work.Path(path)}
	to := func(name string) exports.Request {
		return exports.Request{Pack: from.Pack, Output: work.Path(filepath.Join(dir, name)), OmitBlocked: true}
	}
	Must(releases.Unpack(ctx, s, from, "", filepath.Join(dir, "unpacked")))
	Must(releases.WriteMetadata(ctx, s, from, "", filepath.Join(dir, "metadata")))
	Check(os.WriteFile(filepath.Join(dir, "notes"), []byte(Must(releases.WriteNotes(ctx, s, from, "", "")).Markdown), 0o600))
	Must(exports.Site(ctx, to("site"), exports.SiteOptions{LinkKatex: true, LinkViz: true}))
	Must(exports.Tasks(ctx, to("rl"), "", ""))
	Must(exports.Packets(ctx, to("mathcorpus")))
	Must(exports.Bundles(ctx, to("mcip")))
	Must(exports.Terms(ctx, Judge(s), to("terms")))
	_, _ = exports.Comparator(ctx, to("comparator"), nil) // it refuses a release with no proof
}

// everyWayOut fails the test if the secret can leave, or if what leaves fails fsck.
func everyWayOut(t *testing.T, s *work.Store) {
	ctx, out, private := t.Context(), t.TempDir(), t.TempDir()
	for tag, choice := range map[string]releases.Choice{
		"private": {}, "public": {Public: true, WithholdRestricted: true},
		"whole": {IncludeRestricted: true}, "one": {IncludeRestricted: true, Names: []string{"open"}},
	} {
		path := filepath.Join(out, tag+pack.Extension)
		if choice.IncludeRestricted {
			path = filepath.Join(private, tag+pack.Extension)
		}
		Must(releases.Build(ctx, Judge(s), releases.Request{Tag: tag, Choice: choice, Output: work.Path(path)}))
		if report := Must(fsck.Pack(ctx, Judge(s), path, fsck.Options{})); !report.OK {
			t.Errorf("the %s release fails fsck: %v", tag, report.Faults)
		}
		describe(t, s, path, filepath.Join(out, tag))
	}
	Must(releases.Build(ctx, Judge(AsAgent(s, "model")), releases.Request{Tag: "agent", Output: work.Path(filepath.Join(out, "agent.mclpack"))}))
	var blocks []string
	for block, err := range s.View.Blocks() {
		blocks = append(blocks, Must(block, err).CID.String())
	}
	Must(packs.PackObjects(ctx, s, blocks, nil, filepath.Join(out, "loose.mclpack"), false))
	hub := filepath.Join(out, "hub")
	Must(remotes.Push(ctx, s, remotes.Transfer{Remote: hub, Refspecs: []string{"refs/**"}}))
	for _, from := range []string{hub, s.Dir} {
		clone := NewStore(t)
		Must(remotes.Fetch(ctx, clone, Neighbours{s}, remotes.Transfer{Remote: from}))
		report := Must(fsck.Store(ctx, Judge(clone), false))
		if !report.OK || len(report.Withheld) == 0 || Stores(clone, secret) || !Stores(clone, "Anyone may read this.") && !Stores(clone, "What open says.") {
			t.Errorf("a clone of %s has the secret (%t), or lacks the rest: %+v", from, Stores(clone, secret), report)
		}
	}
	if found := Holding(out, secret); len(found) > 0 {
		t.Errorf("the secret is in %v", found)
	}
}

func TestNothingRestrictedGetsOut(t *testing.T) {
	all := maps.Clone(plantings)
	maps.Copy(all, quotings)
	for name, plant := range all {
		t.Run(name, func(t *testing.T) {
			s := NewStore(t)
			ref, before := plant(t, s), t.TempDir()
			if Must(remotes.Push(t.Context(), s, remotes.Transfer{Remote: before})); len(Holding(before, secret)) == 0 {
				t.Fatal("the secret does not travel even before it is restricted")
			}
			restrict(s, ref)
			everyWayOut(t, s)
			_, err := releases.Build(t.Context(), Judge(s), releases.Request{Tag: "refused", Choice: releases.Choice{Public: true}})
			Refused(t, string(verify.BlockRestricted), err)
		})
	}
}

func TestATakedownErasesTheOriginalsThatRepeatIt(t *testing.T) {
	for name, plant := range plantings {
		t.Run(name, func(t *testing.T) {
			s, hub := NewStore(t), t.TempDir()
			ref := plant(t, s)
			importFiles(t, s, tables.Format, "claims.csv", "name,text\nother,From another table.\n")
			Must(remotes.Add(s, remotes.Remote{Name: "origin", URL: hub}))
			Must(remotes.Push(t.Context(), s, remotes.Transfer{}))
			s.DryRun = true
			told := takeDown(t, s, ref)
			if s.DryRun = false; len(told.Originals) == 0 || !Stores(s, secret) {
				t.Errorf("the dry run erased it, or tells of no original: %+v", told)
			}
			if done := takeDown(t, s, ref); !slices.Equal(done.Erased, told.Erased) || done.ExitCode() != 0 {
				t.Errorf("it erased %+v, not %+v", done, told)
			}
			if found := slices.Concat(Holding(s.Dir, secret), Holding(hub, secret)); len(found) > 0 || Stores(s, secret) || !Stores(s, "other,From another table.") {
				t.Errorf("the secret is still in %v, or another import's file went too", found)
			}
			if !Must(fsck.Store(t.Context(), Judge(s), false)).OK {
				t.Error("the store fails fsck")
			}
		})
	}
}

func TestATakedownNamesWhatStillRepeatsIt(t *testing.T) {
	s := NewStore(t)
	remaining := takeDown(t, s, quotings["a proof file"](t, s)).Remaining
	if len(remaining) != 1 || !Stores(s, secret) {
		t.Fatalf("it tells of %q", remaining)
	}
	if takeDown(t, s, strings.TrimPrefix(remaining[0], "evidence ")); Stores(s, secret) {
		t.Error("something that it did not name has the secret")
	}
}

func TestAFileImportedAfterATakedownStaysHere(t *testing.T) {
	s := NewStore(t)
	importFiles(t, s, tables.Format, "claims.csv", table)
	takeDown(t, s, "hidden")
	importFiles(t, s, tables.Format, "claims.csv", table+"new,A later row.\n")
	everyWayOut(t, s)
}

func TestAPublicReleaseNamesTheOriginalThatStopsIt(t *testing.T) {
	s := NewStore(t)
	restrict(s, plantings["a record that another keeps whole"](t, s))
	preview := Must(releases.Preview(t.Context(), s, releases.Choice{Public: true, Names: []string{"open"}}))
	if reasons := preview.Reasons(); len(reasons) != 1 || !strings.Contains(reasons[0], "imported original") {
		t.Errorf("got %q", reasons)
	}
}

func TestASharedBodyGoesOutOnlyWithWhatIsOpen(t *testing.T) {
	s, ctx := NewStore(t), t.Context()
	say(t, s, "early", secret)
	say(t, s, "twin", secret)
	say(t, s, "late", secret)
	restrict(s, "early")
	restrict(s, "late")
	for tag, names := range map[string][]string{"all": nil, "restricted": {"early", "late"}} {
		dir := t.TempDir()
		built := Must(releases.Build(ctx, Judge(s), releases.Request{Tag: tag, Choice: releases.Choice{Names: names}, Output: work.Path(filepath.Join(dir, "v.mclpack"))}))
		site := Must(exports.Site(ctx, exports.Request{Pack: work.Path(built.Path), Output: work.Path(t.TempDir())}, exports.SiteOptions{LinkKatex: true, LinkViz: true}))
		if inPack, onSite := len(Holding(dir, secret)) > 0, len(Holding(site.Folder, secret)) > 0; inPack != (names == nil) || onSite != inPack {
			t.Errorf("%s: in the pack %t, on the site %t", tag, inPack, onSite)
		}
	}
	if shared := takeDown(t, s, "early").Shared; !slices.Equal(shared, []string{"claim late", "claim twin"}) {
		t.Errorf("the takedown tells of %q", shared)
	}
}

func TestATakedownClearsTheStoresFolder(t *testing.T) {
	s := NewStore(t)
	say(t, s, "hidden", secret)
	Must(releases.Build(t.Context(), Judge(AsAgent(s, "model")), releases.Request{Tag: "v1"}))
	Must(exports.Tagged(t.Context(), s, "v1", "site"))
	for _, killed := range []string{"checkpoint-1", "scratch-1"} {
		Check(os.CopyFS(s.Root.Path(killed), fstest.MapFS{"db/000001.sst": {Data: []byte(secret)}}))
	}
	for _, folder := range []string{"exports", "releases", "checkpoint-1", "scratch-1"} {
		if len(Holding(s.Root.Path(folder), secret)) == 0 {
			t.Fatalf("the secret is not in %s even before the takedown", folder)
		}
	}
	if takeDown(t, s, "hidden"); len(Holding(s.Dir, secret)) > 0 {
		t.Errorf("the secret is still in %v", Holding(s.Dir, secret))
	}
}

// objectTo records what a trusted kernel said against a proof, and returns that evidence.
func objectTo(t *testing.T, s *work.Store, proof verify.Result, change func(*object.Evidence)) work.Written {
	evidence, check := *proof.Evidence, *proof.Evidence.Check
	evidence.Check = &check
	change(&evidence)
	key := Trust(t, s, "kernel", verify.Verifier)
	var written work.Written
	Check(s.Write(func(w *work.Writer) (err error) {
		evidence.Check.Proof = Must(object.SaveFile(w.Tx, []byte(secret)))
		Check(object.Sign(&evidence, key))
		written, err = w.PutFact(&evidence, proof.Record.About...)
		return err
	}))
	return written
}

func TestATakedownCannotLiftWhatCountsAgainstAClaim(t *testing.T) {
	for _, fetched := range []bool{false, true} {
		for name, change := range map[string]func(*object.Evidence, verify.Result){
			"a refusal": func(e *object.Evidence, proof verify.Result) {
				e.Result, e.Check.Replays = object.Rejected, object.Mention{CID: proof.Record.Body}
			},
			"an opposite result": func(e *object.Evidence, _ verify.Result) { e.Check.Refutes, e.Type = true, object.EvidenceRefutation },
		} {
			t.Run(fmt.Sprint(name, fetched), func(t *testing.T) {
				s, hub := NewStore(t), t.TempDir()
				claim := State(t, s, "c", "theorem t : 1 = 1")
				Prove(t, s, "c", "rfl")
				Review(t, As(s, "bob"), Trust(t, s, "bob", verify.Reviewer), "c", true)
				s = As(s, "alice")
				ExpectResearch(t, s, "c", verify.Proved)
				proof := Must(s.Status(claim.Entity)).Statements[0].Results[0]
				against := objectTo(t, s, proof, func(e *object.Evidence) { change(e, proof) })
				before := Must(s.Status(claim.Entity)).Research
				var kept []object.CID
				if fetched {
					other := NewStore(t)
					Must(remotes.Fetch(t.Context(), other, Neighbours{s}, remotes.Transfer{Remote: s.Dir}))
					notice := Must(packs.NewTakedown([]object.CID{against.Body, object.Sum(object.Raw, []byte(secret))}, Trust(t, s, "other", verify.Reviewer)))
					Check(other.Write(func(w *work.Writer) error { return notice.CarryOut(w.Tx) }))
					Must(remotes.Push(t.Context(), other, remotes.Transfer{Remote: hub}))
					kept = Must(remotes.Fetch(t.Context(), s, nil, remotes.Transfer{Remote: hub})).Kept
				} else {
					kept = takeDown(t, s, against.Entity.String()).Kept
				}
				if ExpectResearch(t, s, "c", before); before == verify.Proved || !slices.Equal(kept, []object.CID{against.Body}) || Stores(s, secret) {
					t.Errorf("it was %s; kept %v; its file is here: %t", before, kept, Stores(s, secret))
				}
				clone, relay := NewStore(t), t.TempDir()
				Must(remotes.Push(t.Context(), s, remotes.Transfer{Remote: relay}))
				if Must(remotes.Fetch(t.Context(), clone, nil, remotes.Transfer{Remote: relay})); !Must(clone.View.Has(against.Body)) {
					t.Error("what was kept did not travel on")
				}
				if whole := takeDown(t, s, "c"); len(whole.Kept) > 0 || !slices.Contains(whole.Erased, claim.Body) {
					t.Errorf("the claim's takedown gave %+v", whole)
				}
			})
		}
	}
}
