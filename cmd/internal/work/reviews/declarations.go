package reviews

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/leantext"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/snapshots"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// acceptedTable holds the definitions that each key has accepted here, as the checker printed and
// hashed them. Stored renderings would not do: anyone can write one, and so could have a definition folded.
const acceptedTable = "accepted_definitions"

// A Declaration is one theorem or definition on a sheet.
type Declaration struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// IsStatement marks what the claim is bound to. Only that has a Doc and a Place.
	IsStatement bool   `json:"is_statement,omitempty"`
	Doc         string `json:"doc,omitempty"`
	Place       string `json:"place,omitempty"`
	// Digest changes with its text, and with any definition behind it.
	Digest string `json:"digest"`
	// Accepted means that this reviewer has accepted it under some statement.
	Accepted bool `json:"accepted,omitempty"`
	// Was is its text at the earlier review, if that differs.
	Was string `json:"was,omitempty"`
}

// Earlier says what has changed since a claim's last review.
type Earlier struct {
	Reviewer string `json:"reviewer"`
	// Text is the claim's wording then, if that differs.
	Text string `json:"text,omitempty"`
	// These name declarations, going by the statement as it was recorded.
	Changed []string `json:"changed,omitempty"`
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
}

// list puts the statement before all definitions, and those nearest to it first. None is listed twice.
func (page *Sheet) list(ctx context.Context, s *work.Store, body *object.Formalization, passages []lean.Passage) {
	for i, passage := range slices.Backward(passages) {
		d := Declaration{
			Name: strings.TrimSuffix(passage.Name, "._defined"), Text: passage.Text, Digest: fmt.Sprintf("%x", sha256.Sum256([]byte(passage.Hash+"\n"+passage.Text))),
			IsStatement: i == len(passages)-1 || passage.Name == body.Theorem,
		}
		if i == len(passages)-1 && body.Source.IsZero() {
			d.Doc, d.Place = snapshots.NoteOn(ctx, s, body.Module, body.Theorem)
		}
		if at := slices.IndexFunc(page.Declarations, func(other Declaration) bool { return other.Digest == d.Digest }); at < 0 {
			page.Declarations = append(page.Declarations, d)
		} else if d.IsStatement {
			page.Declarations[at] = d
		}
	}
	rank := map[bool]int{true: -1}
	slices.SortStableFunc(page.Declarations, func(a, b Declaration) int { return rank[a.IsStatement] - rank[b.IsStatement] })
}

// readerKeys returns the given key, or else those that the policy lists under the caller's name.
func readerKeys(s *work.Store, given object.PublicKey) (keys []object.PublicKey) {
	if given != "" {
		return []object.PublicKey{given}
	}
	for _, key := range s.Policy.Keys {
		if key.Role == verify.Reviewer && verify.SamePerson(key.Principal, s.Actor.String()) {
			keys = append(keys, key.Key)
		}
	}
	return keys
}

func acceptedKey(key object.PublicKey, digest string) []byte {
	return []byte(key.Fingerprint() + " " + digest)
}

func (page *Sheet) markAccepted(s *work.Store, keys []object.PublicKey) error {
	for i, d := range page.Declarations {
		for _, key := range keys {
			_, found, err := s.View.Local(acceptedTable).Get(acceptedKey(key, d.Digest))
			if err != nil {
				return err
			}
			page.Declarations[i].Accepted = page.Declarations[i].Accepted || found && !d.IsStatement
		}
	}
	return nil
}

// noteAnswer unfolds every definition of a rejected statement, since any may be the fault.
func noteAnswer(w *work.Writer, signer object.PublicKey, answer Answer) (err error) {
	table := w.Tx.WriteLocal(acceptedTable)
	for _, digest := range answer.Digests {
		if answer.Review.Accepts && answer.Review.Level != object.LevelSyntax && answer.Review.Level != object.LevelBenchmark {
			err = cmp.Or(err, table.Set(acceptedKey(signer, digest), nil))
		} else if !answer.Review.Accepts {
			err = cmp.Or(err, table.Delete(acceptedKey(signer, digest)))
		}
	}
	return err
}

// compareWithEarlier goes by the reader's own last review, or else by the last that a trusted key signed.
func (page *Sheet) compareWithEarlier(s *work.Store, keys []object.PublicKey) error {
	versions, err := s.View.About(page.Claim, object.KindReview, object.KindFormalization)
	slices.SortStableFunc(versions, func(a, b object.Record) int { return cmp.Compare(a.Time, b.Time) })
	var last *object.Review
	earlier, isOwn, rendered := &Earlier{}, false, map[string]string{}
	for _, version := range versions {
		if body, err := object.Load[*object.Formalization](s.View, version.Body); err == nil {
			rendered[body.StatementHash] = body.Rendering
		} else if review, err := object.Load[*object.Review](s.View, version.Body); err == nil && review.Type == object.ReviewFidelity {
			signer, _ := object.Signer(review) // a bad signature is none
			if key, trusted := s.Policy.Trusts(signer, verify.Reviewer); slices.Contains(keys, signer) || trusted && !isOwn {
				last, earlier.Reviewer, isOwn = review, cmp.Or(key.Principal, "you"), slices.Contains(keys, signer)
			}
		}
	}
	if last == nil || last.StatementHash == page.StatementHash && last.ClaimBody.CID == page.ClaimBody {
		return err
	}
	if claim, err := object.Load[*object.Claim](s.View, last.ClaimBody.CID); err == nil && claim.Text != page.Text {
		earlier.Text = claim.Text
	}
	was := map[string]string{}
	for hash := range strings.SplitSeq(last.StatementHash, "+") {
		maps.Copy(was, leantext.Printed(rendered[hash]))
	}
	if page.Earlier = earlier; last.StatementHash == page.StatementHash || len(was) == 0 {
		return err
	}
	for i, d := range page.Declarations {
		switch text, existed := was[d.Name]; {
		case strings.Contains(d.Text, "._defined"):
			continue
		case !existed:
			earlier.Added = append(earlier.Added, d.Name)
		case text != d.Text:
			earlier.Changed, page.Declarations[i].Was = append(earlier.Changed, d.Name), text
		}
		delete(was, d.Name)
	}
	earlier.Removed = slices.Sorted(maps.Keys(was))
	return err
}
