package reviews

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/term"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/sshkey"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/reviews"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "review", Needs: porcelain.Needs{Terminal: true}, Attributed: true,
		Summary: "Confirm or deny that a statement says what its claim says",
		Help: `It shows the source, the claim and the checker's own reading of the statement, then signs
your answer with an SSH key. With neither --accept nor --reject it asks, or only shows.

The statement is verified when a trusted reviewer who did not write it accepts. A rejection
stands until the same key reviews the same words and statement again. If either has changed
since you were last shown the sheet, --accept shows the new one and signs nothing.

A definition that you have accepted in this store is folded until it changes.`,
		Example: `mcl review odd-sum --accept --key ~/.ssh/id_ed25519
mcl review odd-sum --reject --notes "It leaves out n = 0." --key ~/.ssh/id_ed25519
mcl review --queue --key ~/.ssh/id_ed25519
mcl review --queue -o answers.txt
mcl review --answers answers.txt --key ~/.ssh/id_ed25519
mcl review odd-sum --novelty known_result --cite elements --key ~/.ssh/id_ed25519`,
	}, review, printReview)
}

type reviewInput struct {
	Ref        string               `json:"ref" arg:"[NAME]" help:"the claim or one of its formalizations; with --queue, a campaign"`
	Accept     bool                 `json:"accept" help:"the statement says what the claim says"`
	Reject     bool                 `json:"reject" help:"it does not"`
	Key        work.Path            `json:"key" help:"your SSH private key, or the .pub of one in ssh-agent (default $MCL_KEY)"`
	Level      object.ReviewLevel   `json:"level" help:"what you compared (default mathematical_statement)"`
	Notes      string               `json:"notes" short:"m" help:"your reasons"`
	Finding    object.Finding       `json:"finding" help:"with --reject, that the claim's own wording is at fault"`
	Novelty    object.NoveltyStatus `json:"novelty" help:"review what is new about it, in place of its statement"`
	Literature bool                 `json:"literature" help:"with --novelty, record it as a review of the literature"`
	Cite       []string             `json:"cite" help:"a source that the review rests on"`
	Queue      bool                 `json:"queue" help:"go through the kernel-checked results that await review"`
	Out        work.Path            `json:"out" short:"o" help:"with --queue, write the sheets to this file, to answer in an editor"`
	Answers    work.File            `json:"answers" help:"sign all the answers in such a file"`
	Full       bool                 `json:"full" help:"fold no definition"`
}

type reviewOutput struct {
	reviews.Recorded
	Sheet *reviews.Sheet `json:"sheet,omitempty"`
	// Waiting and Reviewed are set by --queue.
	Waiting  []string           `json:"waiting,omitzero"`
	Reviewed []reviews.Recorded `json:"reviewed,omitzero"`
	// File is where the sheets were written.
	File string `json:"file,omitempty"`
}

func printReview(p *porcelain.Printer, o reviewOutput) {
	switch {
	case o.File != "":
		p.Linef("wrote %s to %s", text.Count(len(o.Waiting), "sheet"), o.File)
		p.Linef("next: answer them there, and run `mcl review --answers %s --key KEY`", verify.ShellWord(o.File))
	case o.Waiting == nil && o.Reviewed != nil:
		for _, one := range o.Reviewed {
			p.Linef("%s is %s (%s)", one.Name, p.Bold(one.Research), one.Reason)
		}
	case o.Waiting != nil:
		p.Linef("%d reviewed, %d awaiting review", len(o.Reviewed), len(o.Waiting))
		p.Block("  ", strings.Join(o.Waiting, "\n"))
	case o.CID.IsZero():
		p.Linef("nothing was recorded; answer with --accept or --reject, and --key")
	default:
		printRecorded(p, o.Recorded)
	}
}

// A reviewer is one person's sitting: their answers, and their key once it is unlocked.
type reviewer struct {
	session *porcelain.Session
	answers *bufio.Reader
	key     func() (ssh.Signer, error)
	// public is the key's other half, if they have named one.
	public object.PublicKey
}

func review(ctx context.Context, s *porcelain.Session, in reviewInput) (reviewOutput, error) {
	switch decided := in.Accept || in.Reject; {
	case in.Accept && in.Reject:
		return reviewOutput{}, work.Usagef("a review cannot both accept and reject")
	case in.Queue && (decided || in.Novelty != ""):
		return reviewOutput{}, work.Usagef("--queue asks about each claim, so it takes no answer for all")
	case in.Answers.Name != "" && (decided || in.Queue || in.Novelty != "" || in.Ref != ""):
		return reviewOutput{}, work.Usagef("--answers takes the claims and the answers from its file")
	case in.Out != "" && !in.Queue:
		return reviewOutput{}, work.Usagef("--out goes with --queue")
	case !in.Queue && in.Ref == "" && in.Answers.Name == "":
		return reviewOutput{}, work.Usagef("review needs a claim's name, or --queue")
	case in.Novelty != "" && decided || in.Literature && in.Novelty == "":
		return reviewOutput{}, work.Usagef("review a claim's novelty or its statement, one at a time")
	case in.Finding != "" && !in.Reject:
		return reviewOutput{}, work.Usagef("--finding goes with --reject")
	}
	keyFile := cmp.Or(string(in.Key), s.Getenv("MCL_KEY"))
	r := &reviewer{session: s, answers: bufio.NewReader(s.Stdin), public: sshkey.PublicOf(keyFile)}
	r.key = sync.OnceValues(func() (ssh.Signer, error) { return sshkey.Load(keyFile, r.answers) })
	switch {
	case in.Answers.Name != "":
		return r.signAnswers(ctx, in)
	case in.Out != "":
		return r.writeQueue(ctx, in)
	case in.Queue:
		return r.walkQueue(ctx, in)
	}
	out, _, err := r.review(ctx, in, term.IsTerminal(int(os.Stdin.Fd())) && !s.JSON)
	return out, err
}

// review shows one sheet and records the answer, asking for it if it may and must.
func (r *reviewer) review(ctx context.Context, in reviewInput, mayAsk bool) (out reviewOutput, quit bool, err error) {
	s := r.session
	prepared, err := prepare.Call(ctx, s, sheetInput{Ref: in.Ref, ClaimOnly: in.Novelty != "", Rejecting: in.Reject, Key: r.public})
	if err != nil {
		return out, false, err
	}
	page, acceptsUnread := prepared.Sheet, in.Accept && prepared.Surprise != nil
	out.Name, out.Sheet = page.Name, &page
	r.show(func(p *porcelain.Printer) { printSheet(p, page, layout{width: terminalWidth(s), full: in.Full}) })
	if !in.Accept && !in.Reject && in.Novelty == "" && mayAsk {
		quit = r.ask(&in)
	}
	if (in.Accept || in.Reject || in.Novelty != "") && !acceptsUnread {
		answer, err := r.sign(ctx, page, in)
		if err != nil {
			return out, false, err
		}
		recorded, err := record.Call(ctx, s, signed{[]reviews.Answer{answer}})
		if err == nil {
			out.Recorded = recorded[0]
		}
		return out, false, err
	}
	s.IdempotencyKey = "" // It is for the answer, and there is none yet.
	if _, err = remember.Call(ctx, s, reviews.Shown{Claim: page.Claim, ClaimBody: page.ClaimBody, StatementHash: page.StatementHash}); acceptsUnread {
		prepared.Surprise.Class, err = object.No, prepared.Surprise
	}
	return out, quit, err
}

// show keeps stdout to the one object that --json promises.
func (r *reviewer) show(render func(*porcelain.Printer)) {
	printer, to := porcelain.NewPrinter(r.session.Color), r.session.Stdout
	if r.session.JSON {
		printer, to = porcelain.NewPrinter(false), r.session.Stderr
	}
	render(printer)
	_, _ = io.WriteString(to, printer.String())
}

func (r *reviewer) ask(in *reviewInput) (quit bool) {
	for {
		answer, err := r.prompt("Does the statement say what the claim says? [a]ccept, [r]eject, [s]kip, [q]uit: ")
		switch strings.ToLower(answer) {
		case "a", "accept":
			in.Accept = true
			return false
		case "r", "reject":
			if in.Reject = true; in.Notes == "" {
				in.Notes, _ = r.prompt("Why? ")
			}
			return false
		case "s", "skip":
			return false
		case "q", "quit":
			return true
		}
		if err != nil {
			r.session.Notef("")
			return true
		}
	}
}

func (r *reviewer) prompt(question string) (string, error) {
	_, _ = fmt.Fprint(r.session.Stderr, question)
	line, err := r.answers.ReadString('\n')
	return strings.TrimSpace(line), err
}

func (r *reviewer) sign(ctx context.Context, page reviews.Sheet, in reviewInput) (reviews.Answer, error) {
	s := r.session
	signer, err := r.key()
	if err != nil {
		return reviews.Answer{}, err
	}
	draft := object.Review{
		Type: object.ReviewFidelity, Accepts: in.Accept, Claim: page.Claim, ClaimBody: object.Mention{CID: page.ClaimBody},
		StatementHash: page.StatementHash, Level: cmp.Or(in.Level, object.LevelStatement), Authors: page.Authors,
		MeaningHash: page.MeaningHash, Restatements: page.Restatements,
		Reviewer: s.Actor.String(), Finding: in.Finding, Notes: in.Notes,
	}
	if in.Novelty != "" {
		draft.Type, draft.Accepts, draft.Level, draft.Novelty = object.ReviewNovelty, true, "", in.Novelty
		if in.Literature {
			draft.Type = object.ReviewLiterature
		}
	}
	completed, err := complete.Call(ctx, s, reviews.Draft{Review: draft, Key: object.KeyOf(signer.PublicKey()), Cites: in.Cite})
	if err != nil {
		return reviews.Answer{}, err
	}
	if completed.Signature == "" {
		if err := object.Sign(&completed, signer); err != nil {
			return reviews.Answer{}, err
		}
	}
	return page.Answered(completed), nil
}

func terminalWidth(s *porcelain.Session) int {
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		return min(width, 160)
	}
	width, _ := strconv.Atoi(s.Getenv("COLUMNS"))
	return cmp.Or(width, 100)
}
