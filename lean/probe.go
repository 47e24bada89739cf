package lean

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/object/plaintext"
)

// A Probe is a sign that a statement may not say what was meant. It is a hint
// for a reviewer: it decides nothing, and its absence shows nothing.
type Probe struct {
	Kind   ProbeKind `json:"kind"`
	Detail string    `json:"detail"`
}

// A ProbeKind says what a probe noticed.
type ProbeKind string

// The kinds of probe.
const (
	ProbeContradiction ProbeKind = "contradictory_hypotheses"
	ProbeNoHypothesis  ProbeKind = "no_hypothesis_used"
	ProbeOneTactic     ProbeKind = "one_tactic"
	ProbeSubtraction   ProbeKind = "natural_subtraction"
	ProbeDivision      ProbeKind = "natural_division"
	ProbeAutoBound     ProbeKind = "auto_bound"
)

// Values lists the kinds.
func (ProbeKind) Values() []string {
	return []string{
		string(ProbeContradiction), string(ProbeNoHypothesis), string(ProbeOneTactic),
		string(ProbeSubtraction), string(ProbeDivision), string(ProbeAutoBound),
	}
}

// probeWording gives the text before and after what the helper found.
var probeWording = map[ProbeKind][2]string{
	ProbeContradiction: {"the hypotheses contradict each other (by `", "`), so it says nothing"},
	ProbeNoHypothesis:  {"the conclusion holds without any hypothesis (by `", "`)"},
	ProbeOneTactic:     {"one tactic proves it: `", "`"},
	ProbeSubtraction:   {"`", "` subtracts natural numbers, which stops at 0"},
	ProbeDivision:      {"`", "` divides natural numbers, which rounds down, and gives 0 for a divisor of 0"},
	ProbeAutoBound:     {"Lean made variables of names that it did not know, which may be typos: ", ""},
}

// Probe examines a statement by its Terms, Theorem and AutoBound. It runs no
// submitted code. With an error it returns those probes that did finish.
func (j *Judge) Probe(ctx context.Context, env Environment, s Statement, limits Limits) ([]Probe, error) {
	d, err := j.describe(ctx, env, s.Terms, s.Theorem, limits, true)
	if err != nil {
		return nil, statementError(err)
	}
	imports, err := importsOf([]byte(d.Outline.Terms))
	if err != nil {
		return nil, statementError(err)
	}
	var probes []Probe
	c := call{env: env, role: worker, header: headerFor(imports), limits: limits, name: "probe", args: termsArgs{d.Outline.Terms, s.Theorem}}
	_, err = j.do(ctx, c, &probes)
	if len(s.AutoBound) > 0 {
		probes = append(probes, Probe{ProbeAutoBound, strings.Join(s.AutoBound, ", ")})
	}
	for i, p := range probes {
		wording := probeWording[p.Kind]
		probes[i].Detail = wording[0] + printable(plaintext.Shorten(strings.Join(strings.Fields(p.Detail), " "), 300)) + wording[1]
	}
	return probes, statementError(err)
}
