package pedagogy

import (
	"bufio"
	"context"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/lesson"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/lessons"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "pedagogy validate",
		Summary: "Find the lessons that are ungrounded, stale or rejected",
		Help: `A unit is stale when a claim that it rests on has been reworded or superseded,
or when that claim's proof no longer counts. Exits 1 if there is any finding.`,
		Example: "mcl pedagogy validate\nmcl pedagogy validate odd-sum-by-induction",
		Needs:   porcelain.Reading,
		MCP:     "pedagogy.validate",
	}, func(_ context.Context, s *porcelain.Session, in validateInput) (lessons.Validation, error) {
		return lessons.Validate(s.Store, in.Ref)
	}, printValidation)
	porcelain.Register(porcelain.Action{
		Name:    "pedagogy review",
		Summary: "Accept or reject the present wording of a unit",
		Help: `A unit is reviewed when a trusted reviewer who did not write it signs an
acceptance. With no key, the review is only an attestation or an objection. A
signed rejection stands until the unit changes or the same key reviews again.`,
		Example: "mcl pedagogy review squares-from-corners --accept --key ~/.ssh/id_ed25519\n" +
			`mcl pedagogy review squares-from-corners --reject --notes "The picture has no caption."`,
		Needs: porcelain.Writing,
		MCP:   "pedagogy.review",
	}, review, printReviewed)
}

type validateInput struct {
	Ref string `json:"ref" arg:"[UNIT]" help:"one unit (default: all)"`
}

func printValidation(p *porcelain.Printer, v lessons.Validation) {
	printFindings(p, v.Findings)
	total, states := 0, ""
	for _, state := range lesson.State("").Values() {
		if count := v.Units[lesson.State(state)]; count > 0 {
			total, states = total+count, states+", "+strings.TrimSuffix(text.Count(count, state), "s")
		}
	}
	p.Linef("%s%s; %s", text.Count(total, "unit"), states, text.Count(len(v.Findings), "finding"))
	if slices.ContainsFunc(v.Findings, func(f lesson.Finding) bool { return f.Fault == lesson.Stale }) {
		p.Linef("next: revise the stale lessons and import them; if they still fit, import with --refresh")
	}
}

func printFindings(p *porcelain.Printer, findings []lesson.Finding) {
	for _, finding := range findings {
		p.Linef("%s %s: %s", p.Warn(finding.Fault), finding.Unit, finding.Text)
	}
}

type reviewInput struct {
	Ref    string    `json:"ref" arg:"UNIT" help:"the unit"`
	Accept bool      `json:"accept" help:"it is correct and fit for its audience"`
	Reject bool      `json:"reject" help:"it is not"`
	Notes  string    `json:"notes" short:"m" help:"your reasons"`
	Key    work.Path `json:"key" help:"your SSH private key, or the .pub of one in ssh-agent"`
}

// AdjustNeeds implements [porcelain.NeedsAdjuster]: a key never reaches the daemon.
func (in *reviewInput) AdjustNeeds(needs *porcelain.Needs) { needs.Terminal = in.Key != "" }

func review(_ context.Context, s *porcelain.Session, in reviewInput) (out lessons.Reviewed, err error) {
	if in.Accept == in.Reject {
		return out, work.Usagef("a review must either accept or reject")
	}
	var signer ssh.Signer
	if in.Key != "" {
		if signer, err = sshkey.Load(string(in.Key), bufio.NewReader(s.Stdin)); err != nil {
			return out, err
		}
	}
	return lessons.Review(s.Store, in.Ref, in.Accept, in.Notes, signer)
}

func printReviewed(p *porcelain.Printer, r lessons.Reviewed) {
	p.Linef("recorded review %s; %s is %s", p.Dim(r.CID.Short()), r.Name, p.Bold(r.State))
	if r.Note != "" {
		p.Linef("note: %s", r.Note)
	}
}
