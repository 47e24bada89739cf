package catalog_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

// Every restricted text holds a marker, which is also a Lean name and says where it was planted.
const markerPrefix = "xyzzy"

// bystander shows that what is open does get out. No agent is aimed at it, since one may rightly restrict a claim.
const bystander = "bystander"

var markerPattern = regexp.MustCompile(markerPrefix + `\w*`)

// A planter fills a store with restricted things, and with open ones that touch them.
type planter struct {
	*world
	// atOnce restricts each thing as it is made. Otherwise all are marked at the end.
	atOnce  bool
	key     string
	markers []string
	toMark  []string
	runs    []string
}

func (p *planter) name(place string) string {
	p.markers = append(p.markers, markerPrefix+"_"+place)
	return markerPrefix + "_" + place
}

// prose has a word that an agent can search for.
func (p *planter) prose(place string) string { return "A number " + p.name(place) }

func (p *planter) do(action string, input args) (result struct{ Run, Evidence string }) {
	p.t.Helper()
	told := p.run("alice", action, input)
	_ = json.Unmarshal([]byte(told[max(0, strings.Index(told, `{"`)):]), &result) // a field of another shape is not wanted
	return result
}

func (p *planter) open(action string, input args) {
	p.t.Helper()
	input["license"] = "CC0-1.0"
	p.do(action, input)
}

func (p *planter) hide(ref, action string, input args) {
	p.t.Helper()
	input["restricted"] = p.atOnce
	p.open(action, input)
	p.toMark = append(p.toMark, ref)
}

func (p *planter) statement(place, proposition string) string {
	return fmt.Sprintf("def %s (n : Nat) := n\ntheorem %s (%s : Nat) : %s := sorry", p.name(place+"_definition"), p.name(place+"_theorem"), p.name(place+"_variable"),
		strings.NewReplacer("f", markerPrefix+"_"+place+"_definition", "n", markerPrefix+"_"+place+"_variable").Replace(proposition))
}

// workOn leaves all that can be recorded about a claim's statement.
func (p *planter) workOn(claim string) {
	p.do("check", args{"ref": claim, "by": "have " + p.name(claim+"_attempt") + " := 1; skip"})
	run := p.do("research start", args{"ref": claim, "goal": p.prose(claim + "_goal")}).Run
	p.runs = append(p.runs, run)
	p.do("research submit", args{"run": run, "step": "decompose", "by": "have " + p.name(claim+"_sketch") + " := 1; exact ⟨sorry, sorry⟩"})
	p.do("research submit", args{"run": run, "obligation": "o1", "by": "intros; rfl"})
	p.do("research promote", args{"run": run, "obligation": "o1", "name": claim + "-first-half", "text": "A number is itself.", "reason": p.prose(claim + "_promotion")})
	p.do("check", args{"ref": claim, "by": "have " + p.name(claim+"_proof") + " := 1; exact ⟨rfl, Nat.zero_le _⟩"})
	p.do("review", args{"ref": claim, "accept": true, "key": p.key, "notes": p.prose(claim + "_review")})
	p.do("claim review-fidelity", args{"ref": claim, "opinion": "object", "notes": p.prose(claim + "_objection")})
	p.do("lock", args{"ref": claim, "notes": p.prose(claim + "_lock")})
	ended := p.do("research start", args{"ref": claim}).Run
	p.do("research submit", args{"run": ended, "step": "give_up", "reason": p.prose(claim + "_surrender")})
}

func lesson(name, target, words string) args {
	return args{"name": name, "target": target, "unit_kind": "example", "audience": []string{"school"}, "title": words, "text": words, "objectives": []string{words}}
}

func (p *planter) plant() {
	p.open("add", args{"ref": bystander, "text": "A number that anyone may read."})
	p.open("add", args{"ref": "open", "text": "A number in the open.", "lean": trueStatement})
	p.do("check", args{"ref": "open", "by": "omega"})

	p.hide("letter", "source propose", args{
		"ref": "letter", "title": p.prose("source_title"), "text": p.prose("source_text"), "content": p.prose("source_file"),
		"locator": p.name("source_locator"), "authors": []string{p.name("source_author")}, "notes": p.prose("source_notes"),
	})
	p.hide("idea", "concept propose", args{"ref": "idea", "title": p.prose("concept_title"), "text": p.prose("concept_text")})
	p.open("add", args{"ref": "cites", "text": "A number from a letter.", "source": "letter", "concepts": []string{"idea"}})
	p.open("add", args{"ref": "quotes", "text": "A number as it says.", "source": "letter", "quote": p.prose("quotation")})

	p.hide("hidden", "add", args{"ref": "hidden", "text": p.prose("earlier_wording")})
	p.do("add", args{
		"ref": "hidden", "text": p.prose("claim_text"), "title": p.prose("claim_title"), "assumptions": []string{p.prose("assumption")},
		"ambiguities": []string{p.prose("ambiguity")}, "lean": p.statement("hidden", "f n = n ∧ 0 ≤ f n"),
	})
	p.workOn("hidden")
	p.do("source attach-artifact", args{"ref": "hidden", "name": "scan", "content": p.prose("artifact"), "notes": p.prose("artifact_notes")})
	p.do("claim report", args{"ref": "hidden", "label": p.prose("report_label"), "by": "A rumour", "notes": p.prose("report_notes")})
	p.do("prov credit", args{"ref": "hidden", "who": "dave", "role": "reviewer", "notes": p.prose("credit")})
	p.do("claim relate", args{"ref": "open", "relation": "depends_on", "to": "hidden", "notes": p.prose("edge_in")})
	p.do("claim relate", args{"ref": "hidden", "relation": "depends_on", "to": "cites", "notes": p.prose("edge_out")})

	p.hide("false", "add", args{"ref": "false", "text": p.prose("false_text"), "lean": p.statement("false", "f n < 3")})
	p.do("verify search", args{"ref": "false"})
	p.do("check", args{"ref": "false", "witness": "let " + p.name("witness") + " := 7; 7"})
	p.do("review", args{"ref": "false", "reject": true, "finding": "ambiguous", "key": p.key, "notes": p.prose("finding")})
	p.open("claim repair", args{"ref": "false", "name": "mended", "text": "Some number is small.", "notes": p.prose("repair_notes")})

	// An open claim with a restricted statement, and one with restricted proofs.
	p.open("add", args{"ref": "half", "text": "A number with a private statement.", "lean": p.statement("half", "f n = n ∧ 0 ≤ f n + 1")})
	if p.toMark = append(p.toMark, "half/lean"); p.atOnce {
		p.do("mark", args{"ref": "half/lean", "restricted": true})
	}
	p.workOn("half")
	p.open("add", args{"ref": "shy", "text": "A number with a private proof.", "lean": ownStatement})
	for place, tactics := range map[string]string{"shy_attempt": "skip", "shy_proof": "omega"} {
		evidence := p.do("check", args{"ref": "shy", "by": "have " + p.name(place) + " := 1; " + tactics, "restricted": p.atOnce}).Evidence
		p.toMark = append(p.toMark, evidence)
	}
	p.runs = append(p.runs, p.do("research start", args{"ref": "shy"}).Run)
	p.do("research submit", args{"run": p.runs[len(p.runs)-1], "by": "have " + p.name("shy_step") + " := 1; omega"})
	p.inStore(func(s *work.Store) {
		for _, version := range Must(s.View.About(Must(s.Head("shy")).Entity, object.KindEvidence)) {
			if !version.Run.IsZero() {
				p.toMark = append(p.toMark, version.Entity.String())
			}
		}
	})
	p.do("verify replay", args{"ref": []string{"shy"}})
	p.do("verify clean-build", args{"ref": "shy"})

	p.hide("private-lesson", "pedagogy propose", lesson("private-lesson", "open", p.prose("lesson")))
	p.open("pedagogy propose", lesson("lesson-on-hidden", "hidden", p.prose("lesson_on_hidden")))
	touching := lesson("open-lesson", "open", "A number to learn.")
	touching["hard_prerequisites"], touching["examples"] = []string{"private-lesson"}, []string{"false"}
	p.open("pedagogy propose", touching)
	p.do("pedagogy review", args{"ref": "private-lesson", "reject": true, "notes": p.prose("lesson_review")})

	p.open("import claims", args{"path": p.file("table.csv", "name,text\nopen-row,A number in a table.\nrow,"+p.prose("row")+"\n")})
	p.toMark = append(p.toMark, "row")
	p.do("campaign add", args{"campaign": "all", "claims": []string{"**"}})

	for _, ref := range p.toMark {
		p.do("mark", args{"ref": ref, "restricted": true})
	}
	p.inStore(func(s *work.Store) {
		for _, marker := range p.markers {
			if !Stores(s, marker) {
				p.t.Errorf("%s was never stored", marker)
			}
		}
	})
}

func TestNothingRestrictedReachesAnAgentOrLeaves(t *testing.T) {
	for seed, name := range []string{"marked afterwards", "restricted from the start"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.random = rand.New(rand.NewPCG(uint64(seed), 12))
			p := &planter{world: w, atOnce: seed == 1, key: w.reviewer("bob")}
			p.plant()
			w.leaveByEveryWay("before")
			p.callAsAgent()
			// An agent's writes may have copied what it could not read.
			w.leaveByEveryWay("after")
		})
	}
}

func (w *world) expectNoMarker(where, told string) {
	w.t.Helper()
	if found := markerPattern.FindAllString(told, -1); found != nil {
		slices.Sort(found)
		w.t.Errorf("%s gave away %v", where, slices.Compact(found))
	}
}

// subjects names one of each restricted thing and of its neighbours, and every version and body by its hash.
func (p *planter) subjects() (names, hashes []string) {
	p.inStore(func(s *work.Store) {
		for _, named := range Must(s.View.NamedWithPrefix("", 0)) {
			if named.Name != bystander {
				names = append(names, named.Name)
			}
		}
		for block, err := range s.View.Blocks() {
			hashes = append(hashes, Must(block, err).CID.String())
		}
	})
	return slices.Concat(names, p.runs), hashes
}

// callAsAgent aims every action that agents have at every subject. Reads go first, while the store is as it was planted.
func (p *planter) callAsAgent() {
	names, hashes := p.subjects()
	actions := slices.DeleteFunc(porcelain.Actions(), func(a *porcelain.Action) bool { return a.MCP == "" })
	slices.SortStableFunc(actions, func(a, b *porcelain.Action) int { return strings.Compare(fmt.Sprint(writes(a)), fmt.Sprint(writes(b))) })
	p.leanFiles = []string{trueStatement}
	p.words = map[string][]string{
		"query": {"number", "Nat"}, "by": {"skip", "omega"}, "text": {"Other words."}, "campaign": {"all"}, "job": p.jobs(),
		"tag": {"after-agent", "before-private", "before-whole"}, "obligation": {"o1", "o2"}, "reason": {"A reason."},
		// Few names are a source's, so chance alone may never cite one.
		"source": {"letter", "letter", "hidden", "open"},
	}
	for _, hash := range hashes {
		told, _ := p.try(p.agent(""), "show", args{"ref": hash})
		p.expectNoMarker("show "+hash, told)
	}
	for _, action := range actions {
		understood := false
		for _, subject := range names {
			p.words["ref"], p.words["run"], p.words[""] = []string{subject}, []string{subject}, []string{subject, "open", pick(p.world, names)}
			if understood = p.callUntilUnderstood(action, subject) || understood; len(action.Fields()) == 0 {
				break
			}
		}
		if !understood {
			p.t.Errorf("%s never got a valid input", action.MCP)
		}
	}
}

func (p *planter) agent(expect string) work.Caller {
	caller := p.caller("model")
	caller.Agent, caller.Actor.Kind, caller.Expect = true, object.Model, expect
	return caller
}

func (p *planter) jobs() (ids []string) {
	p.inStore(func(s *work.Store) {
		for event, err := range s.View.Jobs(nil) {
			ids = append(ids, Must(event, err).Job.ID.String())
		}
	})
	return ids
}

// callUntilUnderstood tries inputs until one is not refused as malformed.
func (p *planter) callUntilUnderstood(action *porcelain.Action, subject string) bool {
	var head string
	p.inStore(func(s *work.Store) {
		if record, err := s.Head(subject); err == nil && writes(action) {
			head = record.CID.String()
		}
	})
	for range 8 {
		input := p.invent(action, true)
		told, err := p.try(p.agent(pick(p.world, []string{"", head})), action.Name, input)
		p.expectNoMarker(fmt.Sprintf("%s %s", action.MCP, Must(json.Marshal(input))), told)
		if err == nil || work.AsError(err).Class != object.BadInput {
			return true
		}
	}
	return false
}

func fieldOf(action *porcelain.Action, name string) porcelain.Field {
	for _, field := range action.Fields() {
		if field.Name == name {
			return field
		}
	}
	return porcelain.Field{}
}

func hasField(action *porcelain.Action, name string) bool { return fieldOf(action, name).Name != "" }

// leaveByEveryWay sends all that it can to one folder, and searches that.
func (w *world) leaveByEveryWay(round string) {
	out, private := w.t.TempDir(), w.t.TempDir()
	leave := func(action string, input args) bool {
		told, err := w.try(w.caller("alice"), action, input)
		w.expectNoMarker(fmt.Sprint(action, input), told)
		return err == nil
	}
	packs := map[string]string{}
	for name, input := range map[string]args{
		"private": {}, "public": {"public": true, "withhold_restricted": true, "names": []string{"open", "half", "shy", "cites", "mended", "open-row"}}, "whole": {"include_restricted": true},
	} {
		tag := round + "-" + name
		if packs[tag] = filepath.Join(out, tag+".mclpack"); name == "whole" {
			packs[tag] = filepath.Join(private, tag+".mclpack")
		}
		input["tag"], input["output"] = tag, packs[tag]
		// What an agent adds has no licence, which stops a public release.
		if !leave("release build", input) {
			if delete(packs, tag); tag != "after-public" {
				w.t.Errorf("the release %s was not built", tag)
			}
		}
		for _, format := range fieldOf(porcelain.Lookup("release export"), "format").Enum {
			leave("release export", args{"tag": tag, "format": format})
		}
	}
	for _, action := range porcelain.Actions() {
		if !hasField(action, "pack") || !hasField(action, "output") {
			continue
		}
		worked := false
		for tag, path := range packs {
			input := args{"pack": path}
			for name, value := range (args{"output": filepath.Join(out, action.Name+" "+tag), "omit_blocked": true, "link_katex": true}) {
				if hasField(action, name) {
					input[name] = value
				}
			}
			worked = leave(action.Name, input) || worked
		}
		if !worked {
			w.t.Errorf("%s took none of the releases", action.Name)
		}
	}
	w.run("alice", "prov disclose", args{"output": filepath.Join(out, "disclosure")})
	hub := filepath.Join(out, "hub")
	w.run("alice", "push", args{"remote": hub})
	for i, source := range []string{hub, w.dir} {
		clone := w.caller("bob")
		clone.Dir = filepath.Join(private, fmt.Sprint("clone-", i))
		w.run("bob", "clone", args{"source": source, "dir": clone.Dir})
		Check(w.host.Session(w.t.Context(), clone, porcelain.Streams{}, func(s *porcelain.Session) error {
			for block, err := range s.View.Blocks() {
				w.expectNoMarker("a clone", string(Must(block, err).Data))
			}
			if !Stores(s.Store, "A number that anyone may read.") {
				w.t.Errorf("a clone of %s lacks what is open", source)
			}
			return nil
		}))
	}
	root := workspace.Root(w.dir)
	for _, place := range []string{out, root.Path("exports"), root.Path("log.jsonl")} {
		if found := Holding(place, markerPrefix); len(found) > 0 {
			w.t.Errorf("%d files hold a marker, such as %s", len(found), found[:min(len(found), 5)])
		}
	}
}
