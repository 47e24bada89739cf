package govern

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/plumbing"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "diff", Group: porcelain.Explore, Needs: reads, DocumentedResult: changes{},
		Summary: "Show what changed between two releases, or two objects",
		Help: `A and B are each a release's tag, a .mclpack file, or "." for this store, which is also the
default for B. It lists flipped verdicts, added, removed and reworded claims, and new decisions.

Any other names are objects, and it shows their text as a patch. One such name is compared with its parent.`,
		Example: "mcl diff v1\nmcl diff v1.mclpack v2.mclpack --markdown\nmcl diff odd-sum/lean odd-sum/integers",
	}, diff)
}

const thisStore = "."

type diffInput struct {
	A        string    `json:"a" arg:"A" help:"the older side"`
	B        string    `json:"b" arg:"[B]" help:"the newer side"`
	Markdown bool      `json:"markdown" help:"write Markdown, for a pull request"`
	Policy   work.Path `json:"policy" help:"weigh both sides under this policy file"`
}

// AdjustNeeds implements [porcelain.NeedsAdjuster].
func (in *diffInput) AdjustNeeds(needs *porcelain.Needs) {
	if isPackName(in.A) && isPackName(in.B) {
		needs.Store = porcelain.NoStore
	}
}

type changes struct {
	Flipped   []flip       `json:"flipped"`
	Added     []claimState `json:"added"`
	Removed   []claimState `json:"removed"`
	Edited    []edit       `json:"edited"`
	Decisions []decided    `json:"decisions"`
	Reported  bool         `json:"reported,omitempty"`
	Markdown  string       `json:"markdown,omitempty"`
}

type claimState struct {
	Name     string          `json:"name"`
	Research verify.Research `json:"research"`
}

type flip struct {
	Name string      `json:"name"`
	Axis verify.Axis `json:"axis"`
	From string      `json:"from"`
	To   string      `json:"to"`
}

type edit struct {
	Name      string `json:"name"`
	Wording   bool   `json:"wording"`
	Statement bool   `json:"statement"`
}

var comparedAxes = []verify.Axis{verify.AxisResearch, verify.AxisVerification, verify.AxisFidelity, verify.AxisNovelty}

// A snapshot is all that a diff keeps of a claim on its older side.
type snapshot struct {
	claimState
	axes      []string
	body      object.CID
	pins      []object.Pin
	decisions []verify.Decision
	retracted bool
}

func snapshotOf(sc scope, status verify.Status) (snapshot, error) {
	decisions, err := verify.DecisionsOn(sc.graph, sc.policy, status)
	shot := snapshot{
		claimState: claimState{status.Name, status.Research}, body: status.Head.Body, decisions: decisions.All, retracted: status.Head.Retracted,
		axes: []string{string(status.Research), string(status.Verification), string(status.Fidelity), string(status.Novelty)},
	}
	for _, statement := range status.Statements {
		shot.pins = append(shot.pins, statement.Body.Pin())
	}
	slices.SortFunc(shot.pins, func(a, b object.Pin) int {
		return cmp.Or(cmp.Compare(a.StatementHash, b.StatementHash), a.Source.Compare(b.Source.CID))
	})
	return shot, err
}

func isSide(s *porcelain.Session, word string) bool {
	if word == thisStore || isPackName(word) {
		return true
	}
	tagged, err := s.View.Named(word, object.KindRelease)
	return err == nil && len(tagged) > 0
}

func eachSnapshot(ctx context.Context, s *porcelain.Session, word string, policy work.Path, visit func(object.EntityID, snapshot)) (reported bool, err error) {
	var sc scope
	switch {
	case word == thisStore:
		sc, err = scopeInput{Policy: policy}.open(ctx, s)
	case isPackName(word):
		sc, err = openPack(ctx, s, word, policy)
	default:
		sc, err = openRelease(s, word, policy)
	}
	if err != nil {
		return false, err
	}
	defer sc.close()
	return sc.reported, sc.eachStatus(ctx, func(status verify.Status) error {
		shot, err := snapshotOf(sc, status)
		visit(status.Entity, shot)
		return err
	})
}

func diff(ctx context.Context, s *porcelain.Session, in diffInput) (any, error) {
	if !isSide(s, in.A) && (in.B == "" || !isSide(s, in.B)) {
		if in.Markdown || in.Policy != "" {
			return nil, work.Usagef("%s is no release and no pack", in.A)
		}
		return plumbing.DiffObjects(s.View, in.A, in.B)
	}
	before := map[object.EntityID]snapshot{}
	olderReported, err := eachSnapshot(ctx, s, in.A, in.Policy, func(id object.EntityID, shot snapshot) { before[id] = shot })
	if err != nil {
		return nil, err
	}
	out := changes{Flipped: []flip{}, Added: []claimState{}, Removed: []claimState{}, Edited: []edit{}, Decisions: []decided{}}
	newerReported, err := eachSnapshot(ctx, s, cmp.Or(in.B, thisStore), in.Policy, func(id object.EntityID, now snapshot) {
		was, known := before[id]
		out.compare(was, now, known && !was.retracted)
		delete(before, id)
	})
	for _, was := range before {
		if !was.retracted {
			out.Removed = append(out.Removed, was.claimState)
		}
	}
	out.Reported = olderReported || newerReported
	if out.sort(); in.Markdown {
		out.Markdown = out.markdown()
	}
	return out, err
}

func (c *changes) compare(was, now snapshot, existed bool) {
	for _, decision := range now.decisions {
		if !slices.ContainsFunc(was.decisions, func(old verify.Decision) bool {
			return old.Hash == decision.Hash && (old.Ended || !decision.Ended || !old.Type.IsAcceptance())
		}) {
			c.Decisions = append(c.Decisions, decided{now.Name, decision, now.Research})
		}
	}
	switch {
	case !existed && now.retracted:
	case !existed:
		c.Added = append(c.Added, now.claimState)
	case now.retracted:
		c.Removed = append(c.Removed, was.claimState)
	default:
		for i, axis := range comparedAxes {
			if was.axes[i] != now.axes[i] {
				c.Flipped = append(c.Flipped, flip{now.Name, axis, was.axes[i], now.axes[i]})
			}
		}
		if change := (edit{now.Name, was.body != now.body, !slices.Equal(was.pins, now.pins)}); change.Wording || change.Statement {
			c.Edited = append(c.Edited, change)
		}
	}
}

func (c *changes) sort() {
	byName := func(a, b claimState) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Research, b.Research))
	}
	slices.SortFunc(c.Added, byName)
	slices.SortFunc(c.Removed, byName)
	slices.SortStableFunc(c.Flipped, func(a, b flip) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(c.Edited, func(a, b edit) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(c.Decisions, func(a, b decided) int { return cmp.Compare(a.Name, b.Name) })
}

type section struct {
	heading string
	lines   []string
}

func sectionOf[T any](heading string, items []T, line func(T) string) []section {
	if len(items) == 0 {
		return nil
	}
	s := section{heading: heading}
	for _, item := range items {
		s.lines = append(s.lines, line(item))
	}
	return []section{s}
}

func (e edit) String() string {
	switch {
	case !e.Statement:
		return e.Name + ": its wording"
	case !e.Wording:
		return e.Name + ": its Lean statement"
	}
	return e.Name + ": its wording and its Lean statement"
}

func (c changes) sections() (sections []section, notes []string) {
	state := func(s claimState) string { return fmt.Sprintf("%s (%s)", s.Name, s.Research) }
	sections = slices.Concat(
		sectionOf("Flipped verdicts", c.Flipped, func(f flip) string { return fmt.Sprintf("%s: %s %s → %s", f.Name, f.Axis, f.From, f.To) }),
		sectionOf("Added", c.Added, state),
		sectionOf("Removed", c.Removed, state),
		sectionOf("Edited", c.Edited, edit.String),
		sectionOf("New decisions", c.Decisions, func(d decided) string { return d.Name + ": " + describe(d.Decision) }),
	)
	if len(sections) == 0 {
		notes = append(notes, "No claim changed.")
	}
	if c.Reported {
		notes = append(notes, reportedNote)
	}
	return sections, notes
}

func (c changes) Text(p *porcelain.Printer) {
	if c.Markdown != "" {
		p.Block("", c.Markdown)
		return
	}
	sections, notes := c.sections()
	for _, s := range sections {
		p.Linef("%s", p.Bold(s.heading))
		for _, line := range s.lines {
			p.Linef("  %s", line)
		}
	}
	p.Block("", strings.Join(notes, "\n"))
}

func (c changes) markdown() string {
	sections, notes := c.sections()
	var blocks []string
	for _, s := range sections {
		block := "### " + s.heading + "\n"
		for _, line := range s.lines {
			block += "\n- " + text.PlainMarkdown(line)
		}
		blocks = append(blocks, block)
	}
	return strings.Join(append(blocks, notes...), "\n\n") + "\n"
}
