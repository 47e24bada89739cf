package transport

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/pack"
)

// Notice reads one of the remote's takedown notices. It does not check the signature.
func (r *Remote) Notice(ctx context.Context, c object.CID) (object.Block, error) {
	name := noticesFolder + "/" + c.String()
	data, err := r.readWhole(ctx, name, object.MaxBlockSize)
	block := object.Block{CID: c, Data: data}
	if object.HasCode(err, object.CodeNotFound) || err == nil && (block.Check() != nil || object.KindOf(block) != object.KindNotice) {
		return block, r.damaged("%s is missing or altered", name)
	}
	return block, err
}

// Purge uploads takedown notices and rewrites every pack that holds one of
// their bodies, with the notice in its place. It reads every pack, by way of
// dir, and returns how many it rewrote. Publish the notices afterwards, so
// that an interrupted purge is done again.
func (r *Remote) Purge(ctx context.Context, notices []object.Block, dir string) (rewritten int, err error) {
	doomed := map[object.CID]object.Block{}
	for _, block := range notices {
		notice, err := object.Load[*object.Notice](object.Blocks{block.CID: block.Data}, block.CID)
		if err != nil {
			return 0, err
		}
		for _, body := range notice.Bodies {
			doomed[body.CID] = block
		}
		if err := r.putBytes(ctx, noticesFolder+"/"+block.CID.String(), block.Data); err != nil {
			return 0, err
		}
	}
	for _, folder := range []string{packsFolder, releasesFolder} {
		names, err := r.list(ctx, folder)
		if err != nil {
			return rewritten, err
		}
		for _, name := range names {
			changed, err := r.purgeFile(ctx, folder+"/"+name, doomed, dir)
			if err != nil {
				return rewritten, err
			}
			if changed {
				rewritten++
			}
		}
	}
	return rewritten, nil
}

func (r *Remote) purgeFile(ctx context.Context, name string, doomed map[object.CID]object.Block, dir string) (bool, error) {
	if strings.HasSuffix(name, partialSuffix) {
		return false, r.remove(ctx, name) // an unfinished upload cannot be searched
	}
	if !strings.HasSuffix(name, pack.Extension) {
		return false, nil
	}
	before, err := r.download(ctx, name, maxPackFile, dir)
	if err != nil {
		return false, err
	}
	after := filepath.Join(dir, "purged-"+filepath.Base(before))
	defer func() { _, _ = os.Remove(before), os.Remove(after) }()
	changed, err := rewriteWithout(ctx, before, after, doomed)
	if changed && err == nil {
		_, err = r.putFile(ctx, name, after)
	}
	return changed, err
}

func rewriteWithout(ctx context.Context, from, to string, doomed map[object.CID]object.Block) (changed bool, err error) {
	old, err := pack.Open(from)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, old.Close()) }()
	for body := range doomed {
		if _, err := old.Get(body); err == nil {
			changed = true
		} else if !object.HasCode(err, object.CodeMissingObject) {
			return false, err
		}
	}
	if !changed {
		return false, nil
	}
	return true, pack.WriteFile(to, old.Roots(), func(w *pack.Writer) error { return copyWithout(ctx, w, old, doomed) })
}

// copyWithout gives a release only what its roots still need.
func copyWithout(ctx context.Context, w *pack.Writer, old *pack.Reader, doomed map[object.CID]object.Block) error {
	roots := old.Roots()
	err := old.Each(ctx, func(block object.Block) error {
		if notice, gone := doomed[block.CID]; gone {
			return w.Put(notice)
		}
		if len(roots) == 0 || object.KindOf(block) == object.KindNotice {
			return w.Put(block)
		}
		return nil
	})
	if err != nil {
		return err
	}
	closure := pack.Closure{From: old, To: w, WithRestricted: true, Skip: func(c object.CID) bool {
		_, err := old.Get(c)
		_, gone := doomed[c]
		return gone || object.HasCode(err, object.CodeMissingObject)
	}}
	return closure.Add(ctx, roots...)
}
