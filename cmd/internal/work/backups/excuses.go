package backups

import (
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/refs"
)

// excuse returns what is missing by accident, once the donors' notices are taken in. Those excuse no
// evidence: the store may have held it, and status cannot notice that a kernel's refusal is gone.
func (r *repairing) excuse(missing []object.CID, donated []packs.SignedNotice) ([]object.CID, error) {
	missing, err := r.unexcused(missing)
	if err != nil {
		return nil, err
	}
	kept, err := packs.KeptNotices(r.store.Reader)
	if err != nil {
		return nil, err
	}
	if err := r.takeNotices(append(kept, donated...)); err != nil || len(missing) == 0 {
		return nil, err
	}
	evidence, err := r.lostEvidence(missing)
	if err != nil || len(evidence) > 0 {
		return evidence, err
	}
	return r.unexcused(missing)
}

// unexcused leaves out the bodies that a notice in the store accounts for.
func (r *repairing) unexcused(missing []object.CID) (rest []object.CID, err error) {
	for _, body := range missing {
		if _, excused, err := packs.Excuse(r.store.Reader, body); err != nil {
			return nil, err
		} else if !excused {
			rest = append(rest, body)
		}
	}
	return rest, nil
}

// lostEvidence picks the bodies that are evidence, and that no takedown has erased here.
func (r *repairing) lostEvidence(missing []object.CID) ([]object.CID, error) {
	isEvidence := map[object.CID]bool{}
	for block, err := range r.store.Blocks() {
		if err != nil {
			return nil, err
		}
		if object.KindOf(block) != object.KindVersion {
			continue
		}
		if version, err := object.Load[*object.Version](r.store, block.CID); err == nil && version.Of == object.KindEvidence {
			isEvidence[version.Body] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(missing), func(body object.CID) bool {
		erased, _ := r.store.IsWithheld(body) // In doubt it is lost.
		return erased || !isEvidence[body]
	}), nil
}

// takeNotices brings back the account of what is absent on purpose. The store's own takedowns
// hold again at once; those of others are weighed at the next fetch.
func (r *repairing) takeNotices(notices []packs.SignedNotice) error {
	key, lost := r.root.JournalKey()
	erases := false
	err := r.store.Update(refs.UpdateOptions{}, func(tx *refs.Tx) (err error) {
		for i := 0; i < len(notices) && err == nil; i++ {
			if notice := notices[i]; lost == nil && notice.Ground == object.WithheldTakedown && notice.Signer == object.KeyOf(key.PublicKey()) {
				erases, err = true, notice.CarryOut(tx)
			} else {
				err = notice.Keep(tx)
			}
		}
		return err
	})
	if err != nil || !erases {
		return err
	}
	return r.store.Compact() // Another donor may have given such a body back.
}
