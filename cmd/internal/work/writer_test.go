package work_test

import (
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/refs"
	"github.com/mathclaim/mcl/verify"
)

func put(s *work.Store, draft work.Draft, guarded ...object.Record) (written work.Written, err error) {
	err = s.Write(func(w *work.Writer) (err error) {
		if err = w.Expect(guarded...); err == nil {
			written, err = w.Put(draft)
		}
		return err
	})
	return written, err
}

func TestPutWritesOnlyWhatChanges(t *testing.T) {
	s := NewStore(t)
	first := Must(put(s, work.Draft{Name: "c", Body: &object.Claim{Text: "one"}, Tags: []string{"b"}}))
	same := Must(put(As(s, "bob"), work.Draft{Entity: first.Entity, Body: &object.Claim{Text: "one"}}))
	tagged := Must(put(s, work.Draft{Entity: first.Entity, Tags: []string{"a"}}))
	if !first.Created || same.Changed || tagged.Created || strings.Join(tagged.Record.Tags, "") != "ab" || tagged.Body != first.Body {
		t.Errorf("%+v\n%+v\n%+v", first, same, tagged)
	}
	s.DryRun = true
	Must(put(s, work.Draft{Entity: first.Entity, Edit: work.Retract}))
	if Must(s.Head("c")).Retracted {
		t.Error("a dry run wrote")
	}
	if touched := s.Trail.Touched(); len(touched) == 0 || touched[0].Entity != first.Entity {
		t.Errorf("the trail has %v", touched)
	}
}

func TestARestrictedBodyIsSaltedAndSoIsWhatIsAboutIt(t *testing.T) {
	s := NewStore(t)
	claim := Must(put(s, work.Draft{Name: "c", Body: &object.Claim{Text: "secret"}, Restricted: true}))
	run := Must(put(s, work.Draft{Body: &object.Run{Type: object.RunProve}, About: []object.EntityID{claim.Entity}}))
	if again := Must(put(s, work.Draft{Entity: claim.Entity, Body: &object.Claim{Text: "secret"}})); again.Changed {
		t.Error("the same text got a new salt")
	}
	agent := AsAgent(s, "model")
	for _, body := range []object.CID{claim.Body, run.Body} {
		if !object.IsSalted(Must(s.View.Get(body))) {
			t.Errorf("%s is not salted", body)
		}
		_, err := agent.View.Get(body)
		Refused(t, query.CodeRestricted, err)
		Refused(t, query.CodeRestricted, agent.Write(func(w *work.Writer) error { _, err := w.Get(body); return err }))
		_, err = work.Ask(agent, func(e query.Engine) ([]byte, error) { return e.View.Get(body) })
		Refused(t, query.CodeRestricted, err)
	}
}

func TestAChangeMustBeBasedOnTheHead(t *testing.T) {
	s := NewStore(t)
	first := Must(put(s, work.Draft{Name: "c", Body: &object.Claim{Text: "one"}}))
	other := Must(put(s, work.Draft{Name: "d", Body: &object.Claim{Text: "other"}}))
	edit := func(agent *work.Store, expect, text string) error {
		agent.Expect = expect
		_, err := put(agent, work.Draft{Entity: first.Entity, Body: &object.Claim{Text: text}}, Must(s.Head("c")))
		return err
	}
	Refused(t, "expect_required", edit(AsAgent(s, "model"), "", "two"))
	Refused(t, refs.CodeStale, edit(AsAgent(s, "model"), other.CID.String(), "two"))
	Refused(t, object.CodeInvalid, edit(AsAgent(s, "model"), "c", "two"))
	Check(edit(AsAgent(s, "model"), first.CID.String(), "two"))
	Refused(t, refs.CodeStale, edit(AsAgent(s, "model"), first.CID.String(), "three"))
	Refused(t, refs.CodeStale, s.Write(func(w *work.Writer) error { return w.Unmoved(first.Record) }))
}

func TestAKeyRepeatsItsIDs(t *testing.T) {
	s := NewStore(t)
	var written [2]work.Written
	for i := range written {
		caller := As(s, "alice")
		caller.IdempotencyKey = "k"
		written[i] = Must(put(caller, work.Draft{Body: &object.Claim{Text: "one"}}))
	}
	if written[0].Entity != written[1].Entity || written[1].Changed {
		t.Errorf("%+v", written)
	}
}

func TestNoAgentChangesThePolicy(t *testing.T) {
	Refused(t, work.CodeNotForAgents, AsAgent(NewStore(t), "model").ChangePolicy(func(*verify.Policy) error { return nil }))
}
