package claims

import (
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
)

// Report records what someone else says of a claim. It never counts as a proof or a refutation.
func Report(s *work.Store, ref, by, label, notes string) (written work.Written, err error) {
	err = s.Write(func(w *work.Writer) error {
		claim, err := work.HeadIn(w.View, ref, object.KindClaim)
		if err != nil {
			return err
		}
		written, err = w.PutFact(&object.Evidence{
			Type: object.EvidenceReport, Result: object.Undecided, Subject: claim.Body,
			Report: &object.Report{By: by, Label: label, Detail: notes, Open: strings.EqualFold(label, "open")},
		}, claim.Entity)
		return err
	})
	return written, err
}
