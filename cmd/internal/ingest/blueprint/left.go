package blueprint

import (
	"path"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
	"github.com/mathclaim/mcl/object"
)

// withdrawLeft retracts and lists the nodes that an earlier import of this blueprint had, and this one has not.
func (b *blueprint) withdrawLeft(in *ingest.Input) error {
	// Two files of one folder may go by one name, and neither tells what became of the other's nodes.
	sources, err := in.Store.Heads(b.source())
	if err != nil || b.Incomplete || !in.IsWhole() || !slices.ContainsFunc(sources, b.startedAtMain) {
		return err
	}
	present := map[object.EntityID]bool{}
	for _, n := range b.nodes {
		present[b.entity(n)] = true
	}
	for _, kind := range []object.Kind{object.KindClaim, object.KindConcept} {
		for id, err := range in.Store.Entities(kind) {
			if err == nil && !present[id] {
				err = b.withdraw(in, id)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *blueprint) startedAtMain(source object.Record) bool {
	return source.Origin != nil && path.Base(source.Origin.Place) == path.Base(b.Main)
}

func (b *blueprint) withdraw(in *ingest.Input, id object.EntityID) error {
	heads, err := in.Store.Heads(id)
	head, _ := object.Current(heads)
	if err != nil || len(heads) == 0 || head.Retracted || !isImported(head) || !strings.HasPrefix(head.Origin.ID, b.project+"#") {
		return err
	}
	in.Withdraw(head)
	heir, err := b.heirOf(in.Store, head)
	if heir != nil {
		in.Count("relabelled", 1)
		in.Warn(heir.Place, "%s is now the %s %s; the old node is retracted, and its reviews do not carry over", head.Label(), heir.kind, heir.key)
	} else {
		in.Count("left", 1)
		in.Warn(ingest.Place{File: b.Main}, "%s has left the blueprint, and is retracted until it comes back", head.Label())
	}
	return err
}

// heirOf finds the new node that has an old one's label, declarations or words.
func (b *blueprint) heirOf(g object.Graph, head object.Record) (*node, error) {
	if heir := b.byLabel[strings.TrimPrefix(head.Origin.ID, b.project+"#")]; heir != nil {
		return heir, nil
	}
	old, err := loadNode(g, head.Entity)
	if old == nil {
		return nil, err
	}
	var words string
	switch body, _ := object.Load[object.Body](g, head.Body); body := body.(type) { // one that is withheld has no words
	case *object.Claim:
		words = body.Text
	case *object.Concept:
		words = body.Description
	}
	for _, n := range b.nodes {
		if words != "" && words == n.Text || len(old.declarations) > 0 && slices.Equal(old.declarations, n.declarations()) {
			if known, err := g.Heads(b.entity(n)); err != nil || len(known) == 0 || known[0].Retracted {
				return n, err
			}
		}
	}
	return nil, nil
}
