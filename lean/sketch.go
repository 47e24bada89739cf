package lean

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// CodeBadSketch means that a sketch cannot be split into holes, or put together again.
const CodeBadSketch = "bad_sketch"

const maxHoles = 100

// A Hole is one sorry of a proof sketch, stated on its own.
type Hole struct {
	Theorem string // its name in Statement
	Goal    string // what it states: the hypotheses in scope at the sorry, then its goal
	Line    int    // where the sorry is in the sketch
	// Statement is a statement file like any other: the sketch up to the hole's declaration, then the hole.
	Statement []byte
}

// A gap is a worker's account of a goal that a sorry closed.
type gap struct {
	span
	Type               string
	Renamed, Arguments []string
	Line, Command      int
	Tactic             bool
}

type sketch struct {
	source  []byte
	theorem string
	gaps    []gap
	holes   []Hole
}

// Decompose has Lean state each sorry that r's proof, or its tactics, leaves.
// The same request always gives the same holes. A sketch that Lean refuses, that
// is about another statement or that has no hole is an error with [CodeBadSketch].
func (j *Judge) Decompose(ctx context.Context, r Request) ([]Hole, error) {
	s, err := j.readSketch(ctx, r)
	if err != nil {
		return nil, err
	}
	var open []string
	for _, hole := range s.holes {
		open = append(open, hole.declaration())
	}
	// With its holes assumed the sketch must go through, or work on them would be wasted.
	if _, err := j.listCommands(ctx, r.Env, s.filled(open), s.theorem, r.Limits); err != nil {
		return nil, sketchError("the holes do not fit back into the sketch", err)
	}
	return s.holes, nil
}

// Assemble writes r's sketch with a proof of each of its holes, given in the
// order of [Judge.Decompose] as the [Verdict.Proof] that was accepted. The
// result proves nothing until [Judge.Check] has accepted it.
func (j *Judge) Assemble(ctx context.Context, r Request, proofs [][]byte) ([]byte, error) {
	s, err := j.readSketch(ctx, r)
	if err != nil {
		return nil, err
	}
	if len(proofs) != len(s.holes) {
		return nil, object.Invalidf("the sketch has %d holes, and %d proofs were given", len(s.holes), len(proofs)).WithRemedy("prove each hole")
	}
	own, err := j.listCommands(ctx, r.Env, s.source, s.theorem, r.Limits)
	if err != nil {
		return nil, sketchError("the sketch cannot be read", err)
	}
	imports := slices.Collect(strings.Lines(headerOf(s.source)))
	var parts []string
	for i, proof := range proofs {
		proof = plainLines(proof)
		hole, err := j.state(ctx, r.Env, s.holes[i].Statement, s.holes[i].Theorem, r.Limits, false)
		if err != nil {
			return nil, statementError(err)
		}
		listed, err := j.listCommands(ctx, r.Env, proof, hole.Theorem, r.Limits)
		if err != nil {
			return nil, sketchError("the proof of "+s.holes[i].Theorem+" cannot be read", err)
		}
		shared := map[string]int{}
		for _, c := range own.Commands {
			if c.Start < s.gaps[i].Command {
				shared[c.identity(s.source)]++
			}
		}
		var added []string
		for _, c := range listed.Commands {
			if shared[c.identity(proof)]--; shared[c.identity(proof)] < 0 {
				added = append(added, c.of(proof))
			}
		}
		parts = append(parts, strings.Join(added, "\n\n"))
		for line := range strings.Lines(headerOf(proof)) {
			if strings.Contains(line, "import ") && !slices.Contains(imports, line) {
				imports = append(imports, line)
			}
		}
	}
	whole := s.filled(parts)
	return append([]byte(strings.Join(imports, "")), whole[headerEnd(whole):]...), nil
}

// identity tells whether two files mean the same command.
func (c listedCommand) identity(source []byte) string {
	if c.Declares != "" {
		return c.Declares
	}
	return strings.Join(strings.Fields(c.of(source)), " ")
}

func (j *Judge) readSketch(ctx context.Context, r Request) (sketch, error) {
	stated, err := j.state(ctx, r.Env, r.Statement, r.Theorem, r.Limits, false)
	if err != nil {
		return sketch{}, statementError(err)
	}
	s := sketch{source: r.Proof, theorem: stated.Theorem}
	if r.Tactics != "" {
		if s.source, err = stated.withTactics(r.Tactics, r.Refute); err != nil {
			return sketch{}, err
		}
	}
	s.source = plainLines(s.source)
	if r.Tactics == "" && !r.Refute {
		if sketched, err := j.state(ctx, r.Env, s.source, s.theorem, r.Limits, false); err != nil {
			return sketch{}, sketchError("the sketch cannot be used", err)
		} else if sketched.Checked.Hash != stated.Checked.Hash {
			return sketch{}, sketchError("the sketch cannot be used", refuse(object.ReasonStatementMismatch, "its %s is not the statement's", s.theorem))
		}
	}
	var found struct{ Holes []gap }
	err = j.askWorker(ctx, r.Env, s.source, r.Limits, "sketch", sourceArgs{string(s.source), s.theorem}, &found)
	if err == nil {
		err = s.setGaps(found.Holes)
	}
	if err != nil {
		return sketch{}, sketchError("the sketch cannot be used", err)
	}
	return s, nil
}

func (s *sketch) setGaps(gaps []gap) error {
	slices.SortStableFunc(gaps, func(a, b gap) int { return a.Start - b.Start })
	s.gaps = slices.CompactFunc(gaps, func(a, b gap) bool { return a.span == b.span && a.Type == b.Type })
	if len(s.gaps) == 0 || len(s.gaps) > maxHoles {
		return refuse(object.ReasonElaborationFailed, "it has %d holes, and must have from 1 to %d", len(s.gaps), maxHoles)
	}
	// A hole may be split in turn, so its own holes need other names.
	number := 0
	for _, g := range s.gaps {
		if !g.within(s.source) || !(span{g.Command, g.Start}).within(s.source) {
			return errMisplaced()
		}
		hole := Hole{Goal: printable(g.Type), Line: g.Line}
		for hole.Theorem == "" || strings.Contains(string(s.source), hole.Theorem) {
			number++
			hole.Theorem = fmt.Sprintf("hole_%d", number)
		}
		hole.Statement = []byte(string(s.source[:g.Command]) + hole.declaration() + "\n")
		s.holes = append(s.holes, hole)
	}
	return nil
}

func (h Hole) declaration() string {
	return "theorem " + h.Theorem + " : " + h.Goal + " := by\n  sorry"
}

// filled declares each hole by its part, and uses it in place of its sorry.
// Each part has a namespace, since two may give one name to different lemmas.
func (s sketch) filled(parts []string) []byte {
	var edits []edit
	var uses []string
	for i, g := range s.gaps {
		name := s.holes[i].Theorem
		space := "part_" + strings.TrimPrefix(name, "hole_")
		edits = append(edits, edit{span{g.Command, g.Command}, "namespace " + space + "\n" + parts[i] + "\nend " + space + "\n\n"})
		use := strings.Join(append([]string{"exact @" + space + "." + name}, g.Arguments...), " ")
		if len(g.Renamed) > 0 {
			use = "rename_i " + strings.Join(g.Renamed, " ") + "; " + use
		}
		// One sorry may close several goals, as after all_goals.
		if uses = append(uses, "("+use+")"); i+1 < len(s.gaps) && s.gaps[i+1].span == g.span {
			continue
		}
		text := uses[0]
		if len(uses) > 1 {
			text = "(first | " + strings.Join(uses, " | ") + ")"
		}
		if !g.Tactic {
			text = "(by " + text + ")"
		}
		edits, uses = append(edits, edit{g.span, text}), nil
	}
	return edited(s.source, edits)
}

func sketchError(what string, err error) error {
	var r *refusal
	if !errors.As(err, &r) {
		return err
	}
	if r.Reason == object.ReasonResourceLimit || r.Reason == object.ReasonUnavailable {
		return object.Errorf(object.Unknown, string(r.Reason), "%s: %s", what, r.explain(proofFile)).WithRemedy("simplify it, or raise the limits")
	}
	return object.Errorf(object.BadInput, CodeBadSketch, "%s: %s", what, r.explain(proofFile)).
		WithRemedy("write a proof that Lean accepts but for its sorries, best with each as `have step : ... := sorry`")
}
