package health_test

import (
	"errors"
	"os"
	"testing"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/health"
	"github.com/mathclaim/mcl/cmd/internal/work/runs"
	. "github.com/mathclaim/mcl/cmd/internal/work/worktest"
	"github.com/mathclaim/mcl/verify"
)

func expect(t *testing.T, s *work.Store, exit int, want map[string]health.Severity) {
	t.Helper()
	d := Must(health.Diagnose(t.Context(), Judge(s), func() (health.Diagnosis, error) {
		return health.CheckStore(t.Context(), Judge(s), &runs.Service{Store: s, Runner: runs.NewRunner(nil, false)}), nil
	}))
	for _, finding := range d.Checks {
		if want[finding.Name] == finding.Status && (finding.Status == health.OK || finding.Remedy != "") {
			delete(want, finding.Name)
		}
	}
	if len(want) > 0 || d.ExitCode() != exit {
		t.Errorf("want exit %d and %v, each fault with a remedy; got %+v", exit, want, d)
	}
}

func TestAWarningIsHealthyAndALostKeyIsNot(t *testing.T) {
	s := NewStore(t)
	State(t, s, "one", "theorem one : 1 = 1")
	expect(t, s, 0, map[string]health.Severity{"lean": health.OK, "environment": health.OK, "verifier": health.OK, "releasing": health.Warning})
	Trust(t, s, "bob", verify.Reviewer)
	Check(os.WriteFile(s.Root.Path("keys", "verifier"), []byte("no key"), 0o600))
	expect(t, s, 1, map[string]health.Severity{"verifier": health.Failed, "releasing": health.OK})
}

func TestAStoreThatDoesNotOpenIsAFindingAndNoError(t *testing.T) {
	d := Must(health.Diagnose(t.Context(), Judge(NewStore(t)), func() (health.Diagnosis, error) { return health.Diagnosis{}, errors.New("it is gone") }))
	if last := d.Checks[len(d.Checks)-1]; d.Healthy || last.Status != health.Failed || last.Detail != "it is gone" {
		t.Errorf("got %+v", d)
	}
}
