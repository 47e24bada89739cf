package remotes

import (
	"context"
	"slices"

	"golang.org/x/crypto/ssh"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/packs"
	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/transport"
	"github.com/mathclaim/mcl/verify"
)

// TakenDown is what a takedown erased, and where.
type TakenDown struct {
	Erased  []object.CID `json:"erased"`
	Notice  object.CID   `json:"notice,omitzero"`
	Remotes []purged     `json:"remotes"`
}

type purged struct {
	Name      string        `json:"name"`
	Rewritten int           `json:"rewritten"`
	ReadOnly  bool          `json:"read_only,omitempty"`
	Failure   *object.Error `json:"failure,omitempty"`
}

// ExitCode is 3 if a remote could not be reached.
func (o TakenDown) ExitCode() int {
	if slices.ContainsFunc(o.Remotes, func(r purged) bool { return r.Failure != nil }) {
		return int(object.Unknown)
	}
	return 0
}

// TakeDown erases what ref names from the store and its remotes, under a notice that key signs.
func TakeDown(ctx context.Context, s *work.Store, ref string, key ssh.Signer) (out TakenDown, err error) {
	target, err := s.View.Resolve(ref)
	if err != nil {
		return out, err
	}
	if out.Erased, err = doomed(s.View, target); err != nil {
		return out, err
	}
	if len(out.Erased) > 0 {
		if out.Notice, err = erase(s, key, out.Erased, target.Entity); err != nil {
			return out, err
		}
	}
	if out.Remotes = []purged{}; s.DryRun {
		return out, nil
	}
	if err := packs.Scrub(s); err != nil {
		return out, err
	}
	remotes, err := namedRemotes(s.View.Reader)
	for _, r := range remotes {
		result := purged{Name: r.Name}
		if result.Rewritten, err = purgeRemote(ctx, s, r); object.HasCode(err, "remote_read_only") || checkPushTarget(r) != nil {
			result.ReadOnly = true
		} else if err != nil {
			result.Failure = work.AsError(err)
		}
		out.Remotes, err = append(out.Remotes, result), nil
	}
	return out, err
}

// doomed lists the target's bodies and their files that are still here.
func doomed(view index.View, target index.Target) ([]object.CID, error) {
	var pending []object.CID
	if version, err := object.LoadRecord(view, target.CID); err == nil {
		pending = append(pending, version.Body)
	} else if !target.CID.IsZero() {
		pending = append(pending, target.CID)
	} else {
		versions, err := view.Versions(target.Entity)
		if err != nil {
			return nil, err
		}
		for _, version := range versions {
			pending = append(pending, version.Body)
		}
	}
	found := []object.CID{}
	seen := map[object.CID]bool{}
	for i, named := 0, len(pending); i < len(pending); i++ {
		data, err := view.Get(pending[i])
		if err := unlessMissing(err); err != nil {
			return nil, err
		}
		block := object.Block{CID: pending[i], Data: data}
		kind := object.KindOf(block)
		if i < named && (!verify.MayBeWithheld(kind) || kind == object.KindNotice) {
			return nil, object.Invalidf("%s is a %s, which holds no prose and cannot be taken down", block.CID.Short(), kind).WithRemedy("name a claim, a source or a file")
		}
		// Another body that this one links to, such as its environment, is not part of it.
		if data == nil || seen[block.CID] || i >= named && kind != "" && kind != object.KindChunks {
			continue
		}
		links, err := object.Links(block)
		if err != nil {
			return nil, err
		}
		seen[block.CID], found, pending = true, append(found, block.CID), append(pending, links...)
	}
	if len(found) > object.MaxNoticeBodies {
		return nil, object.Errorf(object.BadInput, object.CodeLimit, "one takedown erases at most %d objects", object.MaxNoticeBodies).
			WithRemedy("take its versions down one at a time")
	}
	slices.SortFunc(found, object.CID.Compare)
	return found, nil
}

func erase(s *work.Store, key ssh.Signer, bodies []object.CID, about object.EntityID) (object.CID, error) {
	body := &object.Notice{Ground: object.WithheldTakedown}
	for _, c := range bodies {
		body.Bodies = append(body.Bodies, object.Mention{CID: c})
	}
	if err := object.Sign(body, key); err != nil {
		return object.CID{}, err
	}
	block, err := object.Encode(body)
	if err != nil {
		return object.CID{}, err
	}
	notice := packs.SignedNotice{Notice: body, Block: block, Signer: object.KeyOf(key.PublicKey())}
	if err := notice.CheckSigner(s.View); err != nil {
		return object.CID{}, err
	}
	// A notice must travel even when what it is about may not.
	draft := work.Draft{Entity: object.DeriveEntityID(object.KindNotice, block.CID.String()), Body: body, Edit: func(v *object.Version) { v.Restricted = false }}
	if !about.IsZero() {
		draft.About = []object.EntityID{about}
	}
	return block.CID, s.Write(func(w *work.Writer) error {
		if _, err := w.Put(draft); err != nil {
			return err
		}
		return notice.CarryOut(w.Tx)
	})
}

// purgeRemote publishes the takedowns and nothing else that this store has yet to push.
func purgeRemote(ctx context.Context, s *work.Store, r Remote) (int, error) {
	if err := checkPushTarget(r); err != nil {
		return 0, err
	}
	v, err := connect(ctx, s, r)
	if err != nil {
		return 0, err
	}
	defer v.end()
	if err := v.CheckWritable(); err != nil {
		return 0, err
	}
	notices, rewritten, err := v.purge(ctx)
	if err != nil || len(notices) == 0 {
		return rewritten, err
	}
	contents := transport.Contents{Journals: v.state.Journals, Takedowns: notices, Gaps: true}
	_, err = v.Publish(ctx, v.state, transport.Push{Contents: contents})
	return rewritten, err
}
