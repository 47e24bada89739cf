// Package reviews prepares what a reviewer is shown, and records what they sign.
// The reviewer's key stays in their own process, and never comes here.
package reviews

import (
	"cmp"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A subject is what one review is about: a statement, or all parts of a binding.
type subject struct {
	status verify.Status
	parts  []verify.Statement
}

// hash is what the review names.
func (s subject) hash() string { return hashOf(s.parts[0]) }

func hashOf(statement verify.Statement) string {
	return cmp.Or(statement.Binding, statement.StatementHash)
}

// isCurrent reports whether a claim has that statement now.
func isCurrent(status verify.Status, hash string) bool {
	return slices.ContainsFunc(status.Statements, func(statement verify.Statement) bool { return hashOf(statement) == hash })
}

// subjectOf finds what a review of ref is about. A rejection may also be of a statement that has been
// retracted, or of an earlier version named by its CID, since only a review can end what that stood for.
func subjectOf(s *work.Store, ref string, rejecting bool) (subject, error) {
	named, err := s.Head(ref, object.KindClaim, object.KindFormalization)
	if err != nil {
		return subject{}, err
	}
	if target, err := s.View.Resolve(ref); err == nil && target.Entity == named.Entity && !target.CID.IsZero() && named.Of == object.KindFormalization {
		if named, err = object.LoadRecord(s.View, target.CID); err != nil {
			return subject{}, err
		}
	}
	claim := named.Entity
	if named.Of == object.KindFormalization && len(named.About) > 0 {
		claim = named.About[0]
	}
	status, err := s.Status(claim)
	if err != nil {
		return subject{}, err
	}
	at := slices.IndexFunc(status.Statements, func(statement verify.Statement) bool { return statement.Entity == named.Entity })
	if named.Of == object.KindClaim && isOneBinding(status) {
		at = 0
	} else if named.Of == object.KindFormalization && (at < 0 || status.Statements[at].CID != named.CID) {
		body, err := object.Load[*object.Formalization](s.View, named.Body)
		if err != nil {
			return subject{}, err
		}
		if at < 0 || body.StatementHash != status.Statements[at].StatementHash {
			if !rejecting {
				return subject{}, changedSince(status.Name, "that version was written")
			}
			authors, err := verify.Authors(s.View, named)
			former := verify.Statement{Theorem: body.Theorem, StatementHash: body.StatementHash, Authors: authors, Head: named, Body: body}
			return subject{status, []verify.Statement{former}}, err
		}
	} else {
		target, err := judge.TargetOf(s.View, ref)
		if err != nil {
			return subject{}, err
		}
		if at = slices.IndexFunc(status.Statements, func(statement verify.Statement) bool { return statement.Entity == target.Formalization.Entity }); at < 0 {
			return subject{}, changedSince(status.Name, "it was read")
		}
	}
	chosen := status.Statements[at]
	parts := slices.DeleteFunc(slices.Clone(status.Statements), func(other verify.Statement) bool {
		return other.Entity != chosen.Entity && (chosen.Binding == "" || other.Binding == "")
	})
	slices.SortFunc(parts, func(a, b verify.Statement) int { return cmp.Compare(a.Theorem, b.Theorem) })
	return subject{status, parts}, nil
}

func isOneBinding(status verify.Status) bool {
	return len(status.Statements) > 0 && !status.Conflict &&
		!slices.ContainsFunc(status.Statements, func(statement verify.Statement) bool { return statement.Binding == "" })
}

func changedSince(claim, when string) *object.Error {
	return object.Errorf(object.No, judge.CodeStatementChanged, "the statement of %s has changed since %s, so nothing was signed", claim, when).
		WithRemedy("read it as it is now with `mcl review %s`, then answer again", verify.ShellWord(claim))
}

// authors adds, to the statement's authors within its claim, those who wrote the same under any other.
// The review is signed with their names, so they count wherever it goes.
func (page *Sheet) authors(j *judge.Judge, about subject) ([]string, error) {
	store := j.Store()
	if err := index.EnsureAllButText(store.Workspace.Store); err != nil {
		return nil, err
	}
	var all []string
	for _, part := range about.parts {
		all = append(all, part.Authors...)
		hashes, err := page.alike(j, part)
		if err != nil {
			return nil, err
		}
		var versions []object.Record
		for _, hash := range hashes {
			stating, err := store.View.Stating(hash)
			if err != nil {
				return nil, err
			}
			versions = append(versions, stating...)
		}
		for _, version := range versions {
			// Binding a library's theorem to some other claim is not writing it.
			if body, err := object.Load[*object.Formalization](store.View, version.Body); err == nil && body.Source.IsZero() && part.Body.Source.IsZero() {
				continue
			}
			authors, err := verify.Authors(store.View, version)
			if err != nil {
				return nil, err
			}
			all = append(all, authors...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}
