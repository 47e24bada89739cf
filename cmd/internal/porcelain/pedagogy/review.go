package pedagogy

import (
	"bufio"
	"context"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/lesson"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name:    "pedagogy review",
		Summary: "Accept or reject the present wording of a unit",
		Help: `A unit is reviewed when a trusted reviewer who did not write it signs an
acceptance. With no key, the review is only an attestation or an objection. A
signed rejection stands until the unit changes or the same key reviews again.`,
		Example: "mcl pedagogy review squares-from-corners --accept --key ~/.ssh/id_ed25519\n" +
			`mcl pedagogy review squares-from-corners --reject --notes "The picture has no caption."`,
		Needs: porcelain.Needs{Store: porcelain.Writes},
		MCP:   "pedagogy.review",
	}, review)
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

type reviewed struct {
	Name  string       `json:"name"`
	CID   object.CID   `json:"cid"`
	State lesson.State `json:"state"`
	// Note says why the review does not count in full.
	Note string `json:"note,omitempty"`
}

func (r reviewed) Text(p *porcelain.Printer) {
	p.Linef("recorded review %s; %s is %s", p.Dim(r.CID.Short()), r.Name, p.Bold(r.State))
	if r.Note != "" {
		p.Linef("note: %s", r.Note)
	}
}

func review(_ context.Context, s *porcelain.Session, in reviewInput) (out reviewed, err error) {
	if in.Accept == in.Reject {
		return out, work.Usagef("a review must either accept or reject")
	}
	var signer ssh.Signer
	if in.Key != "" {
		if signer, err = sshkey.Load(string(in.Key), bufio.NewReader(s.Stdin)); err != nil {
			return out, err
		}
	}
	head, err := s.Head(in.Ref, object.KindUnit)
	if err != nil {
		return out, err
	}
	body, err := composeReview(s, head, in, signer)
	if err != nil {
		return out, err
	}
	err = s.Write(func(w *work.Writer) error {
		written, err := w.PutFact(body, head.Entity)
		if err != nil {
			return err
		}
		status, err := lesson.NewAssessor(w, s.Policy).Assess(head.Entity)
		if err != nil {
			return err
		}
		out = reviewed{Name: head.Label(), CID: written.CID, State: status.State}
		for _, standing := range status.Reviews {
			if standing.CID == written.CID && !standing.Trusted {
				out.Note = "no key that is trusted here for review signed it"
			} else if standing.CID == written.CID && standing.ByAuthor && in.Accept {
				out.Note = "an author cannot review their own unit; ask someone else"
			}
		}
		return nil
	})
	return out, err
}

// composeReview replaces what the same reviewer said of this wording before.
func composeReview(s *porcelain.Session, head object.Record, in reviewInput, signer ssh.Signer) (*object.UnitReview, error) {
	body := &object.UnitReview{
		Accepts: in.Accept, Unit: head.Entity, UnitBody: object.Mention{CID: head.Body},
		Reviewer: s.Actor.Name, ReviewerKind: s.Actor.Kind, Notes: in.Notes,
	}
	var key object.PublicKey
	if signer != nil {
		key = object.KeyOf(signer.PublicKey())
	}
	if trusted, ok := s.Policy.Trusts(key, verify.Reviewer); ok {
		body.Reviewer, body.ReviewerKind = trusted.Principal, trusted.Kind
	}
	status, err := lesson.NewAssessor(s.View, s.Policy).Assess(head.Entity)
	if err != nil {
		return nil, err
	}
	for _, earlier := range status.Reviews {
		if earlier.Signer == key && (signer != nil || earlier.Reviewer == body.Reviewer) {
			body.Supersedes = append(body.Supersedes, earlier.Hash)
		}
	}
	if signer == nil {
		return body, nil
	}
	return body, object.Sign(body, signer)
}
