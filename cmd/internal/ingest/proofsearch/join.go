package proofsearch

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

// addAll joins the episodes' files, and groups the episodes by problem.
func (r *exportReader) addAll() {
	var problems []*problem
	byID, statements, imports := map[string]*problem{}, map[string]string{}, map[string][]string{}
	for _, e := range r.episodes {
		if e.broken {
			continue
		}
		told, err := e.problem()
		if err != nil {
			r.in.Fail(e.at, fmt.Errorf("episode %s: %w", e.id, err))
			continue
		}
		if len(e.exports) == 0 {
			r.in.Warn(e.at, "episode %s has none of its three files, so only its outcome is kept", e.id)
		}
		p := byID[told.id]
		if p == nil {
			p = &problem{id: told.id, at: e.at, counts: map[string]int{}, trainable: true}
			byID[p.id], problems = p, append(problems, p)
		}
		p.merge(told)
		e.count(p.counts)
		statements[p.statementHash] = cmp.Or(statements[p.statementHash], p.statement)
		if p.imports != nil {
			imports[p.importsHash] = p.imports
		}
	}
	campaigns, hashes := map[string]bool{}, map[string]bool{}
	for _, p := range problems {
		// A hash tells what a missing file would have said, if another file says the same.
		if p.statementHash != "" {
			p.statement = cmp.Or(p.statement, statements[p.statementHash])
		}
		if p.imports == nil && p.importsHash != "" {
			p.imports = imports[p.importsHash]
		}
		folder, campaign := r.campaignOf(p.at.File)
		if campaign != "" {
			p.campaigns = []object.EntityID{object.CampaignID(campaign)}
		}
		if !r.in.Add(p.record()) {
			continue
		}
		if hashes[p.statementHash] = true; campaign != "" && !campaigns[campaign] {
			campaigns[campaign] = true
			r.addCampaign(p.at, folder, campaign)
		}
	}
	if delete(hashes, ""); len(hashes) > 0 {
		r.in.Count("statement_hashes", len(hashes))
	}
}

// problem returns what one episode's files say of its problem, and checks that they agree.
func (e *exported) problem() (*problem, error) {
	s, d, t := cmp.Or(e.summary, &summary{}), cmp.Or(e.dossier, &dossier{}), cmp.Or(e.training, &training{})
	var first step
	if len(t.events) > 0 {
		first = t.events[0].step
	}
	p := &problem{
		files: e.files, text: d.text, statement: cmp.Or(s.Statement, first.Statement), imports: d.imports, history: d.trust,
		environment: cmp.Or(e.row["environment_hash"], s.Environment, d.environment), importsHash: cmp.Or(d.importsHash, s.ImportsHash),
		fidelity: cmp.Or(e.row["fidelity_status"], s.Fidelity), tags: []string{e.index["family"]}, statementHash: e.row["statement_hash"],
	}
	if p.statement == "" && d.statement != "" {
		// Markdown does not keep the line ends that the hash covers.
		if p.statement = strings.ReplaceAll(d.statement, "\n", "\r\n"); statementHash(p.statement) != p.statementHash {
			p.statement = d.statement
		}
	}
	if p.statement != "" {
		computed := statementHash(p.statement)
		if err := ingest.CheckHash("statement_hash", cmp.Or(p.statementHash, computed), computed); err != nil {
			return nil, err
		}
		p.statementHash = computed
	}
	if d.imports != nil && s.ImportsHash != "" {
		if err := checkImports(d.imports, s.ImportsHash); err != nil {
			return nil, err
		}
	}
	if p.id = cmp.Or(e.row["problem_version_id"], e.index["problem_version_id"], first.Problem, p.statementHash); p.id == "" {
		return nil, errors.New("nothing says which problem it is about")
	}
	eligibility := ingest.Value(d.trust, "training_eligibility")
	p.trainable = p.fidelity == "verified" && s.Benchmark == "" && (eligibility == "" || strings.HasPrefix(eligibility, "ELIGIBLE"))
	played := &episode{
		id: e.id, outcome: cmp.Or(e.row["outcome"], s.Outcome, d.outcome()), created: cmp.Or(e.row["created_at"], s.Created),
		lastHash: s.LastHash, events: t.events, lesson: d.lesson, redacted: t.Redacted || d.redacted, exports: e.exports,
		history: ingest.Properties("episode_id", e.id, "completed_at", cmp.Or(e.row["completed_at"], s.Completed), "step_count", e.row["step_count"],
			"environment_hash", p.environment, "import_manifest_hash", p.importsHash, "trajectory_first_hash", s.FirstHash,
			"trajectory_last_hash", s.LastHash, "benchmark_suite", s.Benchmark),
	}
	if e.summary != nil {
		played.history = append(played.history, ingest.Properties("certified", fmt.Sprint(s.Certified))...)
	}
	if e.training == nil {
		played.events = d.attempts
	}
	if played.redacted {
		p.tags = append(p.tags, "redacted")
	} else {
		played.proof = d.proof
	}
	slices.SortFunc(played.exports, func(a, b export) int { return cmp.Compare(a.mode, b.mode) })
	p.episodes = []*episode{played}
	return p, nil
}

func (p *problem) merge(told *problem) {
	p.text, p.statement, p.statementHash = cmp.Or(p.text, told.text), cmp.Or(p.statement, told.statement), cmp.Or(p.statementHash, told.statementHash)
	p.environment, p.importsHash = cmp.Or(p.environment, told.environment), cmp.Or(p.importsHash, told.importsHash)
	p.fidelity, p.trainable = cmp.Or(p.fidelity, told.fidelity), p.trainable && told.trainable
	if p.imports == nil {
		p.imports, p.history = told.imports, told.history
	}
	p.files, p.tags, p.episodes = append(p.files, told.files...), append(p.tags, told.tags...), append(p.episodes, told.episodes...)
}

func (e *exported) count(counts map[string]int) {
	counts[fmt.Sprintf("episodes_with_%d_files", len(e.exports))]++
	if e.summary != nil {
		counts["summaries"]++
		if e.row["statement_hash"] != "" {
			counts["summary_statement_hashes_recomputed"]++
		}
	}
	if e.dossier != nil {
		counts["dossiers"]++
		if e.dossier.imports != nil && e.dossier.importsHash != "" {
			counts["import_hashes_recomputed"]++
		}
	}
	if e.index != nil {
		counts["episodes_with_a_family"]++
	}
	if e.training == nil {
		return
	}
	counts["training_files"]++
	native, failed := 0, 0
	for _, happened := range e.training.events {
		s := happened.step
		counts["training_records"]++
		if action := "action_" + ingest.Key(s.Action.Type); s.triesProof() {
			counts[action+"_"+ingest.Key(cmp.Or(s.Outcome, "no_outcome"))]++
		} else {
			counts[action]++
		}
		if s.failed() && strings.EqualFold(e.row["outcome"], "kernel_verified") {
			failed = 1
		}
		if s.Outcome == "kernel_pass" && strings.Contains(s.Action.Proof, "native_decide") {
			native = 1
		}
	}
	counts["training_files_with_native_decide"] += native
	counts["training_files_verified_after_a_failure"] += failed
}

// campaignOf finds the campaign that a file is in: the folder that holds dossiers/.
// That folder may lie above the root, and then is "".
func (r *exportReader) campaignOf(file string) (folder, campaign string) {
	root := strings.TrimSuffix(filepath.ToSlash(r.in.Dir), "/")
	whole := root + "/" + file
	at := strings.LastIndex(whole, "/dossiers/")
	if at <= 0 {
		return "", ""
	}
	if at >= len(root) {
		folder = path.Clean("./" + whole[len(root):at])
	}
	return folder, ingest.OneLine(path.Base(whole[:at]))
}

// addCampaign keeps the campaign's own documents, which hold its credits and its dead ends.
func (r *exportReader) addCampaign(at ingest.Place, folder, campaign string) {
	record := ingest.NewRecord(name, campaign, at)
	record.Partial, record.Origin.Mentions = true, ingest.MentionsIn(campaign)
	record.Add(&ingest.Entity{ID: object.CampaignID(campaign), Name: campaign, Body: &object.Campaign{}, StandIn: true})
	r.in.AddSource(record)
	for _, file := range r.in.All(".md") {
		if folder == "" || path.Dir(file) != folder && path.Dir(file) != path.Join(folder, "dossiers") {
			continue
		}
		at, id := ingest.Place{File: file}, campaign+"/"+strings.TrimPrefix(file, folder+"/")
		text, err := r.in.Text(file)
		if err != nil {
			r.in.Fail(at, err)
			continue
		}
		heading, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
		record := ingest.NewRecord(name, id, at)
		source := &object.Source{Type: object.SourceArchive, Title: cmp.Or(ingest.OneLine(strings.TrimLeft(heading, "#")), id), Content: record.Keep(text)}
		if len(text) <= maxSearchedText {
			source.Text = text
		}
		record.Main(id, source)
		record.Link(object.EdgePartOf, object.CampaignID(campaign), "")
		record.Counts["documents"]++
		r.in.AddSource(record)
	}
}

// maxSearchedText keeps a document's body within one block.
const maxSearchedText = 512 << 10
