package reviews

import (
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// A reviewer may read a sheet with one command and accept it with another. This local
// table remembers, for each claim and reader, the sheets that they have not answered.
const shownTable = "sheets"

// Shown identifies what was on a sheet.
type Shown struct {
	Claim         object.EntityID `json:"claim"`
	ClaimBody     object.CID      `json:"claim_body"`
	StatementHash string          `json:"statement_hash"`
}

func shownKey(s *work.Store, claim object.EntityID) []byte {
	return append(claim[:], s.Actor.String()...)
}

// Remember notes that the caller has seen a sheet, and forgets those that it replaces.
func Remember(s *work.Store, sheet Shown) error {
	sheets, _, err := work.ReadLocal[[]Shown](s.View, shownTable, shownKey(s, sheet.Claim))
	if err != nil {
		return err
	}
	status, err := s.Status(sheet.Claim)
	if err != nil {
		return err
	}
	return s.SaveLocal(shownTable, shownKey(s, sheet.Claim), append(slices.DeleteFunc(sheets, func(old Shown) bool { return old == sheet || old.isOutdated(status) }), sheet))
}

func (s Shown) isOutdated(now verify.Status) bool {
	return s.ClaimBody != now.Head.Body || !isCurrent(now, s.StatementHash)
}

// surprise returns the error for accepting a sheet that is not the one which the caller last read, or nil.
func surprise(s *work.Store, about subject) (*object.Error, error) {
	status := about.status
	sheets, _, err := work.ReadLocal[[]Shown](s.View, shownTable, shownKey(s, status.Entity))
	if err != nil || slices.Contains(sheets, Shown{status.Entity, status.Head.Body, about.hash()}) {
		return nil, err
	}
	if slices.ContainsFunc(sheets, func(old Shown) bool { return old.isOutdated(status) }) {
		return changedSince(status.Name, "you were last shown it"), nil
	}
	if s.Expect == "" {
		return nil, nil
	}
	expected, err := s.View.Resolve(s.Expect)
	if err != nil {
		return nil, err
	}
	if expected.Entity != status.Entity || expected.CID != status.CID {
		return nil, nil // The write will hold it against the heads.
	}
	// A claim's head does not move with its statement, so that head vouches only for a statement as old as itself.
	versions, err := s.View.About(status.Entity, object.KindFormalization)
	var since object.Time
	other := false
	for _, version := range versions {
		body, unread := object.Load[*object.Formalization](s.View, version.Body)
		if unread != nil || body.Elaborated() && !slices.ContainsFunc(status.Statements, func(now verify.Statement) bool { return now.StatementHash == body.StatementHash }) {
			other = true
		} else {
			since = max(since, version.Time)
		}
	}
	if other && since > status.Head.Time {
		return changedSince(status.Name, "the claim's version "+status.CID.Short()+" was written"), err
	}
	return nil, err
}
