package campaigns_test

import (
	"testing"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/campaigns"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
)

func storeWith(t *testing.T, names ...string) *work.Store {
	s := NewStore(t)
	for _, name := range names {
		Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: name, Text: "What " + name + " says."}))
	}
	return s
}

func TestACampaignGathersLiveClaimsAndKeepsWhatIsNotGivenAgain(t *testing.T) {
	s := storeWith(t, "erdos-1", "erdos-2", "erdos-3", "other")
	Must(claims.Retract(s, "erdos-3", false))
	first := Must(campaigns.Add(s, "erdos", []string{"erdos-*", "erdos-1"}, campaigns.Settings{
		Description: "Open ones.", Tries: 2, Allowance: campaigns.Allowance{MaxTime: work.Duration{Duration: time.Microsecond}},
	}))
	if first.Claims != 2 || first.Budget != (object.Budget{Steps: 20, Milliseconds: 1}) {
		t.Errorf("got %+v", first)
	}
	second := Must(campaigns.Add(s, "erdos", []string{"other"}, campaigns.Settings{Allowance: campaigns.Allowance{MaxSteps: 5}}))
	if second.Claims != 3 || second.Description != "Open ones." || second.Tries != 2 || second.Budget != (object.Budget{Steps: 5, Milliseconds: 1}) {
		t.Errorf("got %+v", second)
	}
	for range 2 {
		if left := Must(campaigns.Remove(s, "", []string{"erdos-?"})); left.Claims != 1 {
			t.Errorf("%d claims are left", left.Claims)
		}
	}
}

func TestAPatternThatMatchesNothingWritesNothing(t *testing.T) {
	s := storeWith(t, "erdos-1")
	for pattern, code := range map[string]string{"erdos-2": object.CodeNotFound, "euler-*": object.CodeNotFound, "erdos-[": object.CodeInvalid} {
		_, err := campaigns.Add(s, "erdos", []string{"erdos-1", pattern}, campaigns.Settings{})
		Refused(t, code, err)
	}
	if listed := Must(campaigns.List(s)).Campaigns; len(listed) != 0 {
		t.Errorf("got %+v", listed)
	}
}

func TestNoNameMeansTheOnlyCampaign(t *testing.T) {
	s := storeWith(t, "a")
	_, err := campaigns.Find(s.View, "")
	Refused(t, object.CodeNotFound, err)
	Must(campaigns.Add(s, "second", []string{"a"}, campaigns.Settings{}))
	if found := Must(campaigns.Find(s.View, "")); found.Head.Name != "second" {
		t.Errorf("found %s", found.Head.Name)
	}
	Must(campaigns.Add(s, "first", []string{"a"}, campaigns.Settings{}))
	_, err = campaigns.Find(s.View, "")
	Refused(t, work.CodeUsage, err)
	if listed := Must(campaigns.List(s)).Campaigns; len(listed) != 2 || listed[0].Name != "first" {
		t.Errorf("got %+v", listed)
	}
}
