package reviews

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/reviews"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
)

// walkQueue reads one answer for each claim from stdin. With --json it only lists them.
func (r *reviewer) walkQueue(ctx context.Context, in reviewInput) (reviewOutput, error) {
	s := r.session
	out := reviewOutput{Waiting: []string{}, Reviewed: []reviews.Recorded{}}
	pending, err := listQueue.Call(ctx, s, queueInput{in.Ref})
	quit := s.JSON
	for i, item := range pending {
		var one reviewOutput
		if !quit {
			r.show(func(p *porcelain.Printer) { p.Linef("\n%d of %d", i+1, len(pending)) })
			in.Ref = item.Formalization.String()
			if one, quit, err = r.review(ctx, in, true); err != nil {
				return out, err
			}
		}
		if one.CID.IsZero() {
			out.Waiting = append(out.Waiting, item.Name)
			continue
		}
		r.show(func(p *porcelain.Printer) { p.Linef("%s is %s", one.Name, p.Bold(one.Research)) })
		out.Reviewed = append(out.Reviewed, one.Recorded)
	}
	return out, err
}

// writeQueue puts every sheet in one file, and each definition on the first that has it.
func (r *reviewer) writeQueue(ctx context.Context, in reviewInput) (reviewOutput, error) {
	s := r.session
	out := reviewOutput{Waiting: []string{}, Reviewed: []reviews.Recorded{}, File: string(in.Out)}
	if _, err := os.Lstat(out.File); err == nil {
		return out, work.Usagef("%s is there already, and may hold answers; delete it, or name another file", out.File)
	}
	pending, err := listQueue.Call(ctx, s, queueInput{in.Ref})
	if err != nil {
		return out, err
	}
	file, shown := []string{reviews.AnswersHeader}, map[string]bool{}
	for _, item := range pending {
		prepared, err := prepare.Call(ctx, s, sheetInput{Ref: item.Formalization.String(), Key: r.public})
		if err != nil {
			return out, err
		}
		printer := porcelain.NewPrinter(false)
		printSheet(printer, prepared.Sheet, layout{full: in.Full, above: shown})
		file, out.Waiting = append(file, reviews.AnswerEntry(printer.String(), item, prepared.Sheet.Seal())), append(out.Waiting, item.Name)
	}
	return out, workspace.WriteFile(out.File, []byte(strings.Join(file, "")), 0o600)
}

// signAnswers records every answer in a file, or none.
func (r *reviewer) signAnswers(ctx context.Context, in reviewInput) (out reviewOutput, err error) {
	s := r.session
	written, err := reviews.ParseAnswers(in.Answers)
	if err != nil {
		return out, err
	} else if len(written) == 0 {
		return out, work.Usagef("%s holds no answer; change a skip to accept or reject", in.Answers.Name)
	}
	pages := make([]reviews.Sheet, len(written))
	for i, answer := range written {
		prepared, err := prepare.Call(ctx, s, sheetInput{Ref: answer.Formalization, Rejecting: !answer.Accepts, Unread: true})
		if pages[i] = prepared.Sheet; err != nil {
			return out, err
		} else if err := answer.Check(pages[i]); err != nil {
			return out, err
		}
	}
	answers := make([]reviews.Answer, len(written))
	for i, answer := range written {
		if answers[i], err = r.sign(ctx, pages[i], reviewInput{Accept: answer.Accepts, Level: in.Level, Notes: cmp.Or(answer.Notes, in.Notes)}); err != nil {
			return out, err
		}
	}
	out.Reviewed, err = record.Call(ctx, s, signed{answers})
	return out, err
}
