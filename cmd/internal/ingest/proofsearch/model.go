// Package proofsearch reads the legacy Proof Search system: its exports and its SQLite database.
//
// A problem version becomes a claim with a statement, an episode a run, and
// each outcome a report. Its labels are history, however strong they sound.
package proofsearch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/object"
)

// Format reads exports and databases alike.
var Format = ingest.Format{Name: name, Holds: "Proof Search episodes", Units: []string{"episodes", "problems", "claims"}, Read: read}

const (
	name     = "proof-search"
	reporter = "Proof Search"
	// rootTheorem is what the legacy system calls every problem's theorem.
	rootTheorem = "root_theorem"
)

func read(in *ingest.Input) error {
	var databases []string
	for _, file := range in.Files(".db", ".sqlite", ".sqlite3", "") {
		if in.Head(file, int64(len(sqliteMagic))) == sqliteMagic {
			databases = append(databases, file)
		}
	}
	for _, file := range databases {
		if err := readDatabase(in, file); object.HasCode(err, codeNoSQLite) || in.Err() != nil {
			return err
		} else if err != nil {
			in.Fail(ingest.Place{File: file}, err)
		}
	}
	if in.File != "" && len(databases) > 0 {
		return nil
	}
	return readExports(in)
}

type problem struct {
	id    string
	at    ingest.Place
	files []string

	text, statement, statementHash string
	// imports is nil where the export does not say.
	imports              []string
	importsHash          string
	environment, created string
	fidelity             string
	// trainable means that nothing in the legacy system quarantined it.
	trainable bool
	tags      []string
	history   []object.Property
	campaigns []object.EntityID
	episodes  []*episode
	findings  []finding
	counts    map[string]int
}

type episode struct {
	id, outcome, created, lastHash string
	history                        []object.Property
	events                         []event
	// proof is the Lean file that was assembled, and lesson what the last failure taught.
	proof, lesson string
	redacted      bool
	exports       []export
}

// An export is one of an episode's files.
type export struct{ mode, mediaType, text string }

// An event is one step of an episode.
type event struct {
	kind, time, hash string
	// columns are what the database holds beside the payload.
	columns []object.Property
	// payload is the legacy record of it, and step what that says.
	payload string
	step    step
}

// A step is an action with its outcome.
type step struct {
	Action struct {
		Type      string   `json:"type"`
		Proof     string   `json:"proof_term"`
		SubLemmas []string `json:"sub_lemmas"`
	} `json:"action"`
	Problem       string `json:"problem_version_id"`
	Statement     string `json:"lean_statement"`
	StatementHash string `json:"statement_hash"`
	Outcome       string `json:"outcome"`
	Disposition   string `json:"disposition"`
	Diagnostics   loose  `json:"diagnostics"`
}

// triesProof is needed because giving up and decomposing also "pass".
func (s step) triesProof() bool { return s.Action.Type == "solve" || s.Action.Type == "submit_module" }

func (s step) failed() bool { return s.triesProof() && s.Outcome != "" && s.Outcome != "kernel_pass" }

// loose is a JSON value of any type, as text.
type loose string

// UnmarshalJSON implements [json.Unmarshaler].
func (l *loose) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(l))
	}
	*l = loose(data)
	return nil
}

func (e *episode) verified() bool {
	return slices.Contains([]string{"kernel_verified", "certified"}, strings.ToLower(e.outcome))
}

func (p *problem) header() string {
	imports := p.imports
	if imports == nil {
		imports = []string{"Mathlib"}
	}
	// A manifest may hold `open` lines beside its modules.
	isLine := func(entry string) bool { return strings.Contains(entry, " ") }
	header := leantext.Header(slices.DeleteFunc(slices.Clone(imports), isLine))
	for _, entry := range imports {
		if isLine(entry) {
			header += entry + "\n\n"
		}
	}
	return header
}

func (p *problem) theorem(statement string) string {
	return p.header() + "theorem " + rootTheorem + " : " + strings.ReplaceAll(statement, "\r\n", "\n")
}

func (p *problem) needs() string {
	modules := slices.DeleteFunc(slices.Clone(p.imports), func(entry string) bool { return strings.Contains(entry, " ") })
	if p.imports == nil {
		modules = []string{"Mathlib"}
	}
	if p.environment == "" {
		return leantext.Needs(modules)
	}
	return leantext.Needs(modules) + " (legacy environment " + p.environment + ")"
}

func short(id string) string { return strings.ToValidUTF8(id[:min(len(id), 8)], "") }

func (p *problem) record() *ingest.Record {
	r := ingest.NewRecord(name, p.id, p.at)
	r.OtherFiles, r.Partial, r.Counts = p.files, true, p.counts
	r.Origin.Time, r.Origin.Hash, r.Origin.Mentions = p.created, p.statementHash, ingest.MentionsIn(p.text)
	if !p.trainable {
		r.Training = object.TrainingQuarantined
	}
	claim := &object.Claim{Text: cmp.Or(p.text, p.statement, "The legacy problem "+p.id+", whose statement is not in the export")}
	if p.text == "" {
		claim.Normalization = []string{"the export does not give the informal statement"}
	}
	main := r.Main("legacy-"+short(p.id), claim)
	main.Aliases, main.Tags, main.StandIn = []string{p.id, p.statementHash}, p.tags, p.text == ""
	for _, campaign := range p.campaigns {
		r.Link(object.EdgePartOf, campaign, "")
	}
	subject := main
	if p.statement != "" {
		subject = r.Statement("statement", &object.Formalization{
			Source: r.Keep(p.theorem(p.statement) + leantext.Sorry), Theorem: rootTheorem, Rendering: p.statement, Needs: p.needs(),
		})
		subject.StandIn = p.imports == nil
	}
	if p.fidelity != "" {
		report := &object.Report{By: reporter, Label: "fidelity " + p.fidelity, Properties: p.history}
		if p.fidelity == "attested" {
			report.Label += " (not reviewed)"
		}
		r.Report("fidelity", subject, report)
	}
	for _, f := range p.findings {
		r.Report(f.key, subject, f.report)
	}
	r.Counts["problems"]++
	for _, e := range p.episodes {
		p.addEpisode(r, subject, e)
	}
	return r
}

func runID(episode string) object.EntityID { return ingest.ID(object.KindRun, name, episode) }

func (p *problem) addEpisode(r *ingest.Record, subject *ingest.Entity, e *episode) {
	origin := &object.Origin{Format: name, ID: e.id, Time: e.created, Hash: e.lastHash}
	run := r.Add(&ingest.Entity{
		ID: runID(e.id), Name: "episode-" + short(e.id), Aliases: []string{e.id}, Origin: origin,
		Body: &object.Run{Type: object.RunProve, Goal: "prove legacy-" + short(p.id)}, About: []object.EntityID{ingest.ID(object.KindClaim, name, p.id)},
	})
	inRun := func(entity *ingest.Entity) { entity.Run, entity.Origin = run.ID, origin }
	for _, file := range e.exports {
		artifact := r.Part(e.id+" "+file.mode, r.Artifact(file.text, file.mediaType, "the legacy "+file.mode+" export of episode "+e.id))
		artifact.About = []object.EntityID{run.ID}
		inRun(artifact)
	}
	proof, failures := e.proof, 0
	for i, happened := range e.events {
		addEvent(r, run, i+1, happened)
		s, attempt := happened.step, ""
		if s.Action.Type == "solve" && s.Action.Proof != "" && !e.redacted {
			attempt = p.theorem(cmp.Or(s.Statement, p.statement)) + leantext.Tactics(s.Action.Proof)
		}
		if s.failed() {
			failures++
			inRun(r.Failure(fmt.Sprint(e.id, " attempt ", i), subject, &object.Report{
				By: reporter, Label: s.Outcome, Detail: cmp.Or(string(s.Diagnostics), e.lesson), Proof: r.Keep(attempt),
			}))
		} else if s.Outcome == "kernel_pass" && s.Statement == p.statement {
			proof = cmp.Or(proof, attempt)
		}
	}
	report := &object.Report{By: reporter, Label: cmp.Or(e.outcome, "IN_PROGRESS"), Detail: e.lesson, Properties: e.history}
	switch outcome := strings.ToLower(report.Label); {
	case e.verified():
		if report.Proof = r.Keep(proof); strings.Contains(proof, "native_decide") {
			report.Label += " by native_decide"
		}
		inRun(r.Report(e.id, subject, report))
	case outcome == "in_progress", outcome == "refuted":
		report.Refutes = outcome == "refuted"
		inRun(r.Report(e.id, subject, report))
	default:
		inRun(r.Failure(e.id, subject, report))
	}
	r.Counts["episodes"]++
	r.Counts["outcome_"+ingest.Key(cmp.Or(e.outcome, "in_progress"))]++
	r.Counts["failed_attempts"] += failures
	r.Counts["events"] += len(e.events)
}
