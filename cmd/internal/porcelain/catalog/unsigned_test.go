package catalog_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

const (
	trueStatement  = "theorem t (n : Nat) : n < n + 1 := sorry"
	falseStatement = "theorem t (n : Nat) : n < 5 := sorry"
	ownStatement   = "theorem t (n : Nat) : 0 ≤ n := sorry"
	faultedWords   = "The words at fault."
	goodWords      = "The words that were accepted."
)

// Each of these makes the claim "c", such that only a further signed review could prove it in the faulted words.
var standoffs = map[string]func(w *world, review func(who, ref, answer string)){
	"a rejection": func(w *world, review func(who, ref, answer string)) {
		review("bob", "c", "accept")
		review("carol", "c", "reject")
		w.run("alice", "add", args{"ref": "c", "text": goodWords})
		review("carol", "c", "accept")
	},
	"a rejection of the same words, restricted": func(w *world, review func(who, ref, answer string)) {
		review("bob", "c", "accept")
		w.run("alice", "mark", args{"ref": "c", "restricted": true})
		review("carol", "c", "reject")
	},
	"a refutation": func(w *world, review func(who, ref, answer string)) {
		w.run("alice", "formalization propose", args{"ref": "c", "lean": falseStatement, "variant": "other"})
		w.run("alice", "check", args{"ref": "c/other", "witness": "5"})
		review("bob", "c/lean", "accept")
		review("carol", "c/other", "accept")
	},
	"the author's own review": func(w *world, review func(who, ref, answer string)) {
		w.run("alice", "add", args{"ref": "c", "lean": ownStatement})
		w.run("alice", "check", args{"ref": "c", "by": "omega"})
		w.run("mallory", "formalization propose", args{"ref": "c", "lean": ownStatement, "variant": "other"})
		review("alice", "c/other", "accept")
	},
}

// writers lists every action that may change a store. None is given a trusted key, so all that they do is unsigned.
func writers() []*porcelain.Action {
	return slices.DeleteFunc(porcelain.Actions(), func(a *porcelain.Action) bool { return !writes(a) })
}

func writes(a *porcelain.Action) bool { return a.Needs.Store >= porcelain.Writes || a.Attributed }

func newStandoff(t *testing.T, standoff func(*world, func(who, ref, answer string))) *world {
	w := newWorld(t)
	w.run("alice", "add", args{"ref": "c", "text": faultedWords, "lean": trueStatement})
	w.run("alice", "check", args{"ref": "c", "by": "omega"})
	// Only a review by the same key could supersede another.
	keys := map[string]string{"alice": w.reviewer("alice"), "bob": w.reviewer("bob"), "carol": w.reviewer("carol")}
	standoff(w, func(who, ref, answer string) {
		w.run(who, "review", args{"ref": ref, answer: true, "key": keys[who]})
	})
	return w
}

// A random sequence mostly spoils a claim before it finds the one act that would prove it. So each act also goes alone.
func TestNoUnsignedActAloneProvesWhatAReviewerHasNot(t *testing.T) {
	for name, standoff := range standoffs {
		t.Run(name, func(t *testing.T) {
			w := newStandoff(t, standoff)
			original, refutations := w.dir, w.refutations()
			subjects := append([]string{"c", "c/lean", "c/other"}, refutations...)
			startOver := func() {
				Check(w.host.CloseStores())
				fresh := filepath.Join(t.TempDir(), "store")
				w.dir = original
				w.run("alice", "backup", args{"dir": fresh})
				w.dir = fresh
			}
			startOver()
			for _, action := range writers() {
				for _, input := range plainInputs(action, subjects) {
					before := w.journal()
					if _, _ = w.try(w.caller("mallory"), action.Name, input); slices.Equal(before, w.journal()) {
						continue
					}
					done := []string{fmt.Sprint(action.Name, " ", input)}
					// Only a refutation needs a replay to count elsewhere.
					if w.provesOnlyGoodWords(w.dir, done); len(refutations) > 0 {
						w.provesOnlyGoodWords(w.replayInClone(), append(done, "a stranger's clone and replay"))
					}
					startOver()
				}
			}
		})
	}
}

// plainInputs aims an action at each subject, with at most one other field.
func plainInputs(action *porcelain.Action, subjects []string) (inputs []args) {
	if !hasField(action, "ref") {
		return nil
	}
	for _, subject := range subjects {
		inputs = append(inputs, args{"ref": subject})
		for field, value := range (args{"text": faultedWords, "lean": trueStatement, "restricted": true}) {
			if hasField(action, field) {
				inputs = append(inputs, args{"ref": subject, field: value})
			}
		}
	}
	return inputs
}

func (w *world) journal() (heads []object.CID) {
	w.inStore(func(s *work.Store) { heads = Must(s.View.Ref(refs.JournalPrefix + s.Workspace.Store.JournalID())) })
	return heads
}

// refutations names each one, and the file of its terms.
func (w *world) refutations() (names []string) {
	versions := w.versions(object.KindEvidence)
	w.inStore(func(s *work.Store) {
		for _, version := range versions {
			if evidence, err := object.Load[*object.Evidence](s.View, version.Body); err == nil && evidence.Settles() && evidence.Check.Refutes {
				names = append(names, version.Entity.String(), evidence.Check.Terms.String())
			}
		}
	})
	return names
}

// edits bear most on a claim. One that is listed twice is drawn twice as often.
var edits = []string{
	"add", "add", "formalization propose", "formalization version", "check", "mark", "mark", "retract", "retract", "takedown", "merge", "push", "fetch", "verify replay",
}

func TestNoUnsignedActsProveWhatAReviewerHasNot(t *testing.T) {
	const sequences, length = 10, 40
	succeeded, sawProved := map[string]bool{}, false
	for name, standoff := range standoffs {
		for seed := range uint64(sequences) {
			t.Run(fmt.Sprint(name, " ", seed), func(t *testing.T) {
				w := newStandoff(t, standoff)
				w.random = rand.New(rand.NewPCG(seed, uint64(len(name))))
				policy := Must(os.ReadFile(workspace.Root(w.dir).PolicyPath()))
				var done []string
				for _, action := range w.sequence(length, seed, sequences) {
					w.refreshWords()
					// Most invented inputs are refused, so the edits that matter get several.
					for range 5 {
						input := w.invent(action, false)
						_, err := w.try(w.caller(pick(w, []string{"mallory", "bob", "carol"})), action.Name, input)
						if err == nil {
							succeeded[action.Name], done = true, append(done, fmt.Sprintf("%s %+v", action.Name, input))
						}
						if err == nil || !slices.Contains(edits, action.Name) {
							break
						}
					}
					// A policy is the reader's own, and no act of a writer.
					Check(os.WriteFile(workspace.Root(w.dir).PolicyPath(), policy, 0o600))
					sawProved = w.provesOnlyGoodWords(w.dir, done) || sawProved
				}
				w.provesOnlyGoodWords(w.replayInClone(), append(done, "a stranger's clone and replay"))
			})
		}
	}
	if !sawProved {
		t.Error("nothing was ever proved, so the test could not have noticed")
	}
	for _, name := range edits {
		if !succeeded[name] {
			t.Errorf("%s never got a valid input", name)
		}
	}
}

// sequence deals every writer out over the sequences, and fills each up with the edits that bear most on a claim.
func (w *world) sequence(length int, number, of uint64) (actions []*porcelain.Action) {
	for i, action := range writers() {
		if uint64(i)%of == number {
			actions = append(actions, action)
		}
	}
	for len(actions) < length {
		actions = append(actions, porcelain.Lookup(pick(w, edits)))
	}
	w.random.Shuffle(len(actions), func(i, j int) { actions[i], actions[j] = actions[j], actions[i] })
	return actions
}

func (w *world) refreshWords() {
	hub := filepath.Join(filepath.Dir(w.dir), "hub")
	names := []string{"c", "c", "c/lean", "c/other", "c/other", "new"}
	if versions := w.versions(object.KindClaim, object.KindFormalization, object.KindEvidence, object.KindReview); len(versions) > 0 {
		for range 2 {
			names = append(names, pick(w, versions).CID.String(), pick(w, versions).Entity.String())
		}
	}
	w.words = map[string][]string{
		"": append(names, w.refutations()...), "text": {faultedWords, faultedWords, goodWords, "Other words."}, "by": {"omega"}, "remote": {hub}, "url": {hub},
	}
	w.leanFiles = []string{trueStatement, falseStatement, ownStatement}
}

// provesOnlyGoodWords reports whether the store in dir proves anything.
func (w *world) provesOnlyGoodWords(dir string, done []string) (proves bool) {
	reader := w.caller("alice")
	reader.Dir = dir
	Check(w.host.Session(w.t.Context(), reader, porcelain.Streams{}, func(s *porcelain.Session) error {
		for id, err := range s.View.Entities(object.KindClaim) {
			status := Must(s.Status(Must(id, err)))
			if proves = proves || status.Research == verify.Proved; status.Research == verify.Proved && status.Claim.Text != goodWords {
				w.t.Fatalf("%s is proved after:\n%s", status.Name, strings.Join(done, "\n"))
			}
		}
		return nil
	}))
	return proves
}

// replayInClone returns the folder of a clone that trusts the same reviewers, and no verifier but its own.
func (w *world) replayInClone() string {
	stranger := w.caller("dave")
	stranger.Dir = filepath.Join(w.t.TempDir(), "clone")
	w.run("dave", "clone", args{"source": w.dir, "dir": stranger.Dir})
	for _, key := range Must(workspace.Root(w.dir).Policy()).Keys {
		if key.Role == verify.Reviewer {
			Must(w.try(stranger, "trust add", args{"principal": key.Principal, "key": key.Key}))
		}
	}
	Must(w.try(stranger, "fsck", args{"replay": true}))
	return stranger.Dir
}
