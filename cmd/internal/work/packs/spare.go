package packs

import (
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// Spare divides the blocks of a takedown into those to erase and the evidence to keep.
//
// Status is cautious about withheld evidence, but cannot notice the absence of a kernel's
// refusal, or of one of two opposite results on one statement. Erasing either would lift
// what counts against a claim, so only their files go.
func Spare(s *work.Store, blocks []object.CID) (erased, kept []object.CID, err error) {
	erased, kept = []object.CID{}, []object.CID{}
	for _, block := range blocks {
		switch objects, err := isObjection(s, block); {
		case err != nil:
			return nil, nil, err
		case objects:
			kept = append(kept, block)
		default:
			erased = append(erased, block)
		}
	}
	return erased, kept, nil
}

func isObjection(s *work.Store, body object.CID) (bool, error) {
	data, err := s.View.Get(body)
	if object.HasCode(err, object.CodeMissingObject) || err == nil && object.KindOf(object.Block{CID: body, Data: data}) != object.KindEvidence {
		return false, nil
	}
	evidence, err := object.Load[*object.Evidence](s.View, body)
	if err != nil || !evidence.Settles() {
		return err == nil && evidence.IsRefusal(), err
	}
	if err := index.EnsureAllButText(s.Workspace.Store); err != nil {
		return false, err
	}
	versions, err := s.View.Holders(body)
	if err != nil {
		return false, err
	}
	opposes := func(r verify.Result) bool {
		return r.Evidence.Check.StatementHash == evidence.Check.StatementHash && r.Refutes != evidence.Check.Refutes
	}
	for _, version := range versions {
		isThis := func(r verify.Result) bool { return r.Record.Entity == version.Entity || r.Record.Body == body }
		for _, claim := range version.About {
			if heads, err := s.View.Heads(claim); err != nil {
				return false, err
			} else if len(heads) == 0 || heads[0].Of != object.KindClaim {
				continue
			}
			status, err := s.Status(claim)
			if err != nil || slices.ContainsFunc(status.Disputed, isThis) && slices.ContainsFunc(status.Disputed, opposes) {
				return true, err
			}
		}
	}
	return false, nil
}
