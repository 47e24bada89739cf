package ci

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work/changes"
	"github.com/mathclaim/mcl/cmd/internal/work/remotes"
	"github.com/mathclaim/mcl/cmd/internal/work/scope"
	"github.com/mathclaim/mcl/cmd/internal/work/snapshots"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/transport"
)

// A base is what a change is held against. Its methods take nil for none.
type base struct {
	name string
	// inGit is its commit, if this clone has that.
	inGit string
	// One of checked and released is set.
	checked  *snapshots.Checkout
	released *scope.Scope
	isPack   bool
	// download is a folder to remove.
	download string
}

func (b *base) commit() string {
	if b == nil {
		return ""
	}
	return b.inGit
}

// checkout is nil for a pack, whose pages this store lacks.
func (b *base) checkout() *object.Checkout {
	if b == nil || b.checked == nil {
		return nil
	}
	return b.checked.Checkout
}

func (b *base) close() {
	if b != nil && b.released != nil {
		b.released.Close()
	}
	if b != nil && b.download != "" {
		_ = os.RemoveAll(b.download)
	}
}

func (r *run) findBase(ctx context.Context, word string) (*base, error) {
	if word == "" {
		return nil, nil
	}
	b := &base{name: transport.Redact(word), inGit: r.history.Commit(ctx, word), isPack: transport.IsPack(word) || strings.Contains(word, "://")}
	var err error
	if tagged, _ := r.store.View.Named(word, object.KindRelease); b.isPack || len(tagged) > 0 {
		err = r.openRelease(ctx, b, word)
	} else {
		err = r.findCheckout(b, word)
	}
	if err != nil {
		b.close()
		return nil, err
	}
	if b.inGit != "" && r.history.Fork(ctx, b.inGit) != b.inGit {
		r.notef("The base has commits that this branch lacks, and their work shows as undone; merge or rebase first.")
	}
	return b, nil
}

func (r *run) findCheckout(b *base, word string) error {
	if b.inGit == "" {
		return object.Errorf(object.BadInput, object.CodeNotFound, "the base %q is no revision of this clone, no release and no pack", word).
			WithRemedy("fetch it, or give a tag of `mcl release list`, or the path or URL of a .mclpack file")
	}
	checked, found, err := snapshots.Find(r.store, b.inGit)
	if err == nil && (!found || checked.At.Dirty) {
		return object.Errorf(object.BadInput, object.CodeNotFound, "the base, commit %.12s, has not been checked in this store", b.inGit).
			WithRemedy("check it out, run `lake build` and `mcl ci` there, and come back; or give a release's pack as the base")
	}
	b.name, b.checked = fmt.Sprintf("commit %.12s", b.inGit), &checked
	return err
}

func (r *run) openRelease(ctx context.Context, b *base, word string) (err error) {
	var released scope.Scope
	switch {
	case !b.isPack:
		released, err = scope.OfRelease(r.store, word, "")
	case transport.IsFolder(word):
		released, err = scope.OfPack(ctx, r.store, word, "")
	default:
		if b.download, err = os.MkdirTemp(r.store.Root.Path(), "scratch-"); err == nil {
			word, err = remotes.Download(ctx, r.store, word, b.download)
		}
		if err == nil {
			released, err = scope.OfPack(ctx, r.store, word, "")
		}
	}
	if err != nil {
		return err
	}
	b.released, b.inGit = &released, ""
	// A pack's word on its commit is anyone's, and must not pick the policy.
	if checkout, _ := object.CheckoutOf(released.Graph); checkout != nil && !checkout.At.Dirty && !b.isPack {
		b.inGit = r.history.Commit(ctx, checkout.At.Commit)
	}
	return nil
}

// sideOf weighs the base under the policy that the change is weighed under. A pack's results are as its publisher reports them.
func (r *run) sideOf(ctx context.Context, b *base) (side *changes.Side, err error) {
	side = &changes.Side{}
	if b.released == nil {
		side.Scope, err = scope.Of(snapshots.Then(r.store.View, *b.checked), r.store.Policy)
	} else if side.Scope = *b.released; !b.isPack {
		side.Policy = r.store.Policy
	}
	if err != nil {
		return nil, err
	}
	side.Code = changes.SnapshotOf(r.store, side.Scope)
	if sources := map[string][]byte{}; b.inGit != "" {
		side.Code.Source = func(file string) []byte {
			if sources[file] == nil {
				sources[file], _ = r.history.Read(ctx, b.inGit, file) // Without it, the terms are printed.
			}
			return sources[file]
		}
	}
	return side, nil
}
