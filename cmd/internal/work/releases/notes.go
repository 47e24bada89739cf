package releases

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Notes are a release's notes.
type Notes struct {
	Markdown string `json:"markdown"`
}

// WriteNotes describes a release, and what changed since an earlier one if that is given.
func WriteNotes(ctx context.Context, s *work.Store, from packs.Source, since, policy work.Path) (out Notes, err error) {
	err = withEdition(ctx, s, from, policy, func(e *edition) error {
		if since == "" {
			out.Markdown = e.notes(nil)
			return nil
		}
		return withEdition(ctx, s, packs.Source{Pack: since}, policy, func(earlier *edition) error {
			out.Markdown = e.notes(earlier)
			return nil
		})
	})
	return out, err
}

var plain = text.PlainMarkdown

func wording(status verify.Status) string {
	if status.Claim == nil {
		return "(withheld)"
	}
	return plain(text.Shorten(cmp.Or(status.Claim.Title, status.Claim.Text), 160))
}

func writeList(to *strings.Builder, heading string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(to, "\n## %s\n\n- %s\n", heading, strings.Join(items, "\n- "))
	}
}

func (e *edition) notes(earlier *edition) string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Release %s\n\nManifest `%s`.", plain(e.Release.Cover.Tag), e.Release.CID)
	if signer, _ := object.Signer(e.Release.Cover); signer != "" {
		fmt.Fprintf(&text, " Signed by `%s`.", signer.Fingerprint())
	}
	column := "Status under the given policy"
	if e.Reported {
		column = "Status as the publisher reports it"
	}
	if earlier != nil {
		changes := e.changesSince(earlier)
		if len(changes) == 0 {
			changes = []string{"No claim changed."}
		}
		writeList(&text, "Since "+plain(earlier.Release.Cover.Tag), changes)
	}
	fmt.Fprintf(&text, "\n\n## Claims\n\n| Name | Claim | %s | Fidelity |\n|---|---|---|---|\n", column)
	var corrections []string
	for _, status := range e.claims {
		research := string(status.Research)
		if len(status.Conditions) > 0 {
			research += ", assuming " + plain(strings.Join(status.Conditions, ", "))
		}
		fmt.Fprintf(&text, "| %s | %s | %s | %s |\n", plain(status.Name), wording(status), research, status.Fidelity)
		if change := e.correction(status); change != "" {
			corrections = append(corrections, plain(status.Name)+": "+change)
		}
	}
	writeList(&text, "Corrections and retractions", corrections)
	writeList(&text, "Withheld", packs.DescribeWithheld(e.Integrity.Withheld))
	text.WriteString("\n## Checking it\n\n" + e.commands(fileName(e.Release.Cover.Tag)+".mclpack"))
	return strings.ReplaceAll(text.String(), "\n\n\n", "\n\n")
}

func (e *edition) correction(status verify.Status) string {
	if status.Head.Retracted {
		return "retracted"
	}
	if status.Research == verify.Superseded {
		return plain(status.Why(verify.AxisResearch))
	}
	versions, _ := e.Graph.Versions(status.Entity) // they were read for the status
	if slices.ContainsFunc(versions, func(v object.Record) bool { return v.Body != status.Head.Body }) {
		return "its wording was corrected"
	}
	return ""
}

func (e *edition) changesSince(earlier *edition) []string {
	before := map[object.EntityID]verify.Status{}
	for _, status := range earlier.claims {
		before[status.Entity] = status
	}
	var changes []string
	for _, now := range e.claims {
		was, known := before[now.Entity]
		delete(before, now.Entity)
		var what []string
		switch {
		case !known:
			what = append(what, "added")
		case now.Head.Retracted && !was.Head.Retracted:
			what = append(what, "retracted")
		case now.Head.Body != was.Head.Body:
			what = append(what, "reworded")
		}
		if known && !slices.Equal(statementHashes(now), statementHashes(was)) {
			what = append(what, "its Lean statement changed")
		}
		if known && now.Research != was.Research {
			what = append(what, fmt.Sprintf("%s → %s", was.Research, now.Research))
		}
		if len(what) > 0 {
			changes = append(changes, plain(now.Name)+": "+strings.Join(what, "; "))
		}
	}
	for _, was := range earlier.claims {
		if _, gone := before[was.Entity]; gone {
			changes = append(changes, plain(was.Name)+": no longer in the release")
		}
	}
	return changes
}

func statementHashes(status verify.Status) []string {
	var hashes []string
	for _, statement := range status.Statements {
		hashes = append(hashes, statement.StatementHash)
	}
	slices.Sort(hashes)
	return hashes
}

func (e *edition) commands(file string) string {
	return fmt.Sprintf("```sh\nmcl release verify %s --cid %s --replay\nmcl clone %[1]s audit\n```\n", file, e.Release.CID)
}
