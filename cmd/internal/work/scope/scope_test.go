package scope_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/releases"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func TestAScopeHoldsWhatWasChosen(t *testing.T) {
	s := NewStore(t)
	add := func(name, campaign string) {
		Must(claims.Add(t.Context(), Judge(s), claims.Claim{Ref: name, Text: "Claim " + name, Campaign: campaign}))
	}
	add("a", "first")
	add("b", "first")
	Must(releases.Build(t.Context(), Judge(s), releases.Request{Tag: "v1"}))
	add("c", "")
	policy := filepath.Join(s.Dir, "mine.toml")
	Check(os.WriteFile(policy, nil, 0o600))
	open := func(policy string, refs ...string) (scope.Scope, error) {
		return scope.Choice{Refs: refs, Policy: work.Path(policy)}.Open(t.Context(), s)
	}
	for _, c := range []struct {
		scope.Scope
		want     string
		reported bool
	}{
		{Must(open("")), "a b c", false},
		{Must(open(policy, "c", "c")), "c", false},
		{Must(open("", "first", "a")), "a b", false},
		{Must(open("", "v1.mclpack")), "a b", true},
		{Must(open(policy, "v1.mclpack")), "a b", false},
		{Must(scope.OfRelease(s, "v1", "")), "a b", false},
	} {
		var names []string
		Check(c.EachStatus(t.Context(), func(status verify.Status) error {
			names = append(names, status.Name)
			return nil
		}))
		c.Close()
		if slices.Sort(names); strings.Join(names, " ") != c.want || c.Reported != c.reported {
			t.Errorf("got %v, reported %v; want %s, %v", names, c.Reported, c.want, c.reported)
		}
	}
	_, err := open("", "none")
	Refused(t, object.CodeNotFound, err)

	Check(os.WriteFile(policy, []byte("\n\naxiom = []\n"), 0o600))
	if _, err := open(policy); err == nil || !strings.Contains(err.Error(), "mine.toml") || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("want the file and the line: %v", err)
	}
}
