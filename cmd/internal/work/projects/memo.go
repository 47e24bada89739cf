package projects

import (
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/zeebo/blake3"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
)

// memoTable remembers each statement's last verdict, so that it is not asked for again. No status reads it.
const memoTable = "project_checks"

type memo struct {
	Key string `json:"key"`
	// Evidence is the version that recorded the verdict. It alone holds the details, which a takedown may remove.
	Evidence object.CID `json:"evidence"`
}

// key digests all that a verdict on a target depends on. inputs stands for its proof.
func (b *build) key(target judge.Target, inputs string) string {
	hash := blake3.New()
	policy := b.store.Policy
	_, _ = fmt.Fprintf(hash, "%s %q %q %q %q", target.Formalization.Body, inputs, b.Lean.Toolchain.Version, policy.Axioms, policy.Assumptions)
	for _, kernel := range b.judge.Demanded() {
		_, _ = fmt.Fprintf(hash, " %s", kernel)
	}
	for _, library := range b.Lean.Libraries {
		// A trusted library is pinned, and so is part of the statement's body.
		if !library.Own && !library.Trusted {
			_, _ = fmt.Fprintf(hash, " %q %q", library.Name, library.Revision)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// recall returns the item of the last check, if it had that key and its evidence still stands.
func (b *build) recall(view index.View, target judge.Target, key string) (Item, *object.Evidence, bool) {
	var last memo
	data, found, err := view.Local(memoTable).Get(target.Formalization.Entity[:])
	if err != nil || !found || json.Unmarshal(data, &last) != nil || last.Key != key {
		return Item{}, nil, false
	}
	version, err := object.LoadRecord(view, last.Evidence)
	if err != nil {
		return Item{}, nil, false
	}
	if head, err := object.Head(view, version.Entity); err != nil || head.Retracted {
		return Item{}, nil, false
	}
	evidence, err := object.Load[*object.Evidence](view, version.Body)
	if err != nil || evidence.Check == nil || evidence.Result == object.Undecided {
		return Item{}, nil, false
	}
	item := newItem(target).with(evidence.Result, string(evidence.Check.Reason), evidence.Check.Detail)
	item.Conditions, _ = b.store.Policy.Weigh(evidence.Check.Axioms)
	item.Path, item.Unchanged = evidence.Check.Path, true
	return item, evidence, true
}

// record stores a verdict, and remembers it under key unless that is "".
func (b *build) record(target judge.Target, judged judge.Judged, key string) error {
	return b.store.Write(func(w *work.Writer) error {
		evidence, err := judged.Record(w)
		if err != nil || key == "" {
			return err
		}
		return remember(w, target, key, evidence.CID)
	})
}

func remember(w *work.Writer, target judge.Target, key string, evidence object.CID) error {
	data, err := json.Marshal(memo{key, evidence})
	if err != nil {
		return err
	}
	return w.Tx.WriteLocal(memoTable).Set(target.Formalization.Entity[:], data)
}
